//go:build mpi

#include <stdint.h>

// A function that waits returns 0, or 1 if the rank before this one has finished without making the call.

int stoa_init(int *rank, int *size, double *cores);
int stoa_finalize(void);
void stoa_abort(void);
int stoa_max(double *values, int count);
int stoa_sum(int64_t *values, int count);
int stoa_exchange(char *send, char *receive, int64_t *send_ends, int64_t *receive_ends);
void stoa_send(int rank, char *message, int length);
int stoa_probe(int *rank, int *length);
void stoa_receive(int rank, char *message, int length);
