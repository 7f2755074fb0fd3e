"""What changes the cluster on ticks: git, GitOps, canaries, schedules and the autoscaler."""
