"""The proof of the verdict: honest candidates pass, cheaters are caught, nothing leaks and nothing drifts."""
