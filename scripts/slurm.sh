#!/usr/bin/env bash
# Runs a solve under Slurm, and resumes it after pre-emption or at the end of its time.
# usage: sbatch scripts/slurm.sh pawns:4x9 --dir /shared/tables
# Options given to sbatch, such as --nodes or --time, take the place of these.
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
#SBATCH --time=4:00:00
#SBATCH --signal=TERM@600
#SBATCH --requeue
#SBATCH --open-mode=append

# SIGTERM comes at a pre-emption, and ten minutes before the time is up. The ranks then save their work, and this script
# must wait for them.
trap : TERM

memory=()
if [ "${SLURM_MEM_PER_NODE:-0}" -gt 0 ]; then
    memory=(--memory "$((SLURM_MEM_PER_NODE * 7 / 8 / SLURM_NTASKS_PER_NODE))M")
fi

printed=$(mktemp)
# srun passes a signal on to the ranks, where mpirun would kill them.
srun --mpi=pmix --kill-on-bad-exit --cpus-per-task "$SLURM_CPUS_PER_TASK" \
    foregone solve "$@" --threads "$SLURM_CPUS_PER_TASK" "${memory[@]}" --json | (trap '' TERM; tee "$printed")
status=${PIPESTATUS[0]}

# srun may exit 0 when it could not start the ranks at all.
if [ "$status" = 0 ] && [ ! -s "$printed" ]; then
    status=1
fi
rm -f "$printed"

# A job that is no longer running has been cancelled, or Slurm has requeued it already.
if [ "$status" = 143 ] && [ "$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %T)" = RUNNING ]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
