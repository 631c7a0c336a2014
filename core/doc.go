// Package core is Stoa's entity component system.
package core
