import os

# Triton 3.9 warns unless this is chosen.
os.environ.setdefault("TRITON_DEFAULT_FP_FUSION", "1")
