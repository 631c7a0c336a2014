//go:build mpi

#include <stdint.h>

// MPI is done with a function's memory when that returns, as cgo requires.

int stoa_init(int *rank, int *size, double *cores);
void stoa_finalize(void);
void stoa_abort(void);
void stoa_pass(char *out, char *in, int length);
void stoa_max(int64_t *values, int count);
void stoa_sum(int64_t *values, int count);
void stoa_exchange(char *send, char *receive, int64_t *send_ends, int64_t *receive_ends);
void stoa_send(int rank, char *message, int length);
int stoa_probe(int *rank, int *length);
void stoa_receive(int rank, char *message, int length);
