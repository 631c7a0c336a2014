//go:build mpi

#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "binding.h"

enum { TAG_EXCHANGE, TAG_MESSAGE, TAG_PASS };

// MPI counts in ints, so a longer message goes in pieces.
static const int64_t piece = 1 << 30;

static int my_rank, ranks;

static MPI_Request *requests;
static int requests_room;

// share_of_cores divides each CPU that this rank may run on among the ranks that may.
static double share_of_cores(void) {
	MPI_Comm machine;
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	enum { CPUS = 1024 };
	int mine[CPUS], users[CPUS];
	long online = sysconf(_SC_NPROCESSORS_ONLN);
	for (int cpu = 0; cpu < CPUS; cpu++) mine[cpu] = cpu < online;
#ifdef __linux__
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		for (int cpu = 0; cpu < CPUS; cpu++) mine[cpu] = CPU_ISSET(cpu, &allowed) != 0;
#endif
	MPI_Allreduce(mine, users, CPUS, MPI_INT, MPI_SUM, machine);
	MPI_Comm_free(&machine);
	double share = 0;
	for (int cpu = 0; cpu < CPUS; cpu++)
		if (mine[cpu]) share += 1.0 / users[cpu];
	return share;
}

int stoa_init(int *rank, int *size, double *cores) {
	int provided;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	if (provided < MPI_THREAD_SERIALIZED) return 1;
	MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	*rank = my_rank, *size = ranks, *cores = share_of_cores();
	return 0;
}

void stoa_finalize(void) { MPI_Finalize(); }

void stoa_abort(void) { MPI_Abort(MPI_COMM_WORLD, 1); }

void stoa_pass(char *out, char *in, int length) {
	int next = (my_rank + 1) % ranks, previous = (my_rank + ranks - 1) % ranks;
	MPI_Sendrecv(out, length, MPI_BYTE, next, TAG_PASS, in, length, MPI_BYTE, previous, TAG_PASS, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void stoa_max(int64_t *values, int count) { MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD); }

// In C, only unsigned sums wrap as Go's do.
void stoa_sum(int64_t *values, int count) { MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD); }

// post starts to send or to receive each rank's part of data, and returns the new number of requests.
static int post(int sending, char *data, int64_t *ends, int posted) {
	for (int rank = 0; rank < ranks; rank++) {
		for (int64_t at = rank ? ends[rank - 1] : 0; at < ends[rank]; at += piece) {
			int length = ends[rank] - at < piece ? ends[rank] - at : piece;
			if (posted == requests_room) {
				requests_room = 2 * posted + 64;
				requests = realloc(requests, requests_room * sizeof *requests);
				if (!requests) stoa_abort();
			}
			if (sending)
				MPI_Isend(data + at, length, MPI_BYTE, rank, TAG_EXCHANGE, MPI_COMM_WORLD, &requests[posted++]);
			else
				MPI_Irecv(data + at, length, MPI_BYTE, rank, TAG_EXCHANGE, MPI_COMM_WORLD, &requests[posted++]);
		}
	}
	return posted;
}

void stoa_exchange(char *send, char *receive, int64_t *send_ends, int64_t *receive_ends) {
	int posted = post(1, send, send_ends, post(0, receive, receive_ends, 0));
	if (posted) MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
}

void stoa_send(int rank, char *message, int length) { MPI_Send(message, length, MPI_BYTE, rank, TAG_MESSAGE, MPI_COMM_WORLD); }

int stoa_probe(int *rank, int *length) {
	int found = 0;
	MPI_Status status;
	// A probe may look before it takes in what has arrived, so that it is the second which finds it.
	for (int i = 0; i < 2 && !found; i++) MPI_Iprobe(MPI_ANY_SOURCE, TAG_MESSAGE, MPI_COMM_WORLD, &found, &status);
	if (found) {
		*rank = status.MPI_SOURCE;
		MPI_Get_count(&status, MPI_BYTE, length);
	}
	return found;
}

void stoa_receive(int rank, char *message, int length) {
	MPI_Recv(message, length, MPI_BYTE, rank, TAG_MESSAGE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
