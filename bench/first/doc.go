// Command first is the program of the README.
package main
