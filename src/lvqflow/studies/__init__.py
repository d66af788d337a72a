"""The studies: for each, the plan that its rules follow, one function per job, and the claims that it tests."""
