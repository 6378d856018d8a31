"""The Python API, which joins the two halves. The commands call nothing else."""
