#!/usr/bin/env bash
# Runs a solve under Slurm, and resumes it after pre-emption or at the end of its time.
# usage: sbatch scripts/slurm.sh pawns:4x9 --dir /shared/tables
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

# The limit leaves ten minutes of the allocation for the last checkpoint.
log=$(mktemp)
mpirun --bind-to none foregone solve "$@" \
    --threads "$SLURM_CPUS_PER_TASK" --memory 56G --time-limit "3h 50m" --checkpoint-every 10m --json | tee "$log"
status=${PIPESTATUS[0]}

# Slurm requeues a job that it pre-empts. Exit 5 also means no memory or no disk, which another turn would not mend.
if [ "$status" = 5 ] && grep -q 'stopped at the time limit' "$log"; then
    scontrol requeue "$SLURM_JOB_ID"
fi
rm -f "$log"
exit "$status"
