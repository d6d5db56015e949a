/* The users and names of a struct top's rows, before it is ranked. */
#pragma once

#include "analysis/storage/top.h"
#include "common/records.h"
#include "knowledgebase/kb.h"
#include "readers/slurm/squeue.h"

void top_name_row(struct top *top, struct top_row *row, const struct job_record *job);

/* These fill in the jobs that have no user yet, from the stored runs and from the queue. */
int top_name_from_history(struct top *top, struct kb *kb, struct error *err);
void top_name_from_queue(struct top *top, const struct queue *queue);
size_t top_unnamed_jobs(const struct top *top);

/* Gives a user to Lustre's ids of the form PROGRAM.UID. */
void top_name_processes(struct top *top);
