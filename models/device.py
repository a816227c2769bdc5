"""Where a model is fitted. Asking for the CPU loads no torch."""

from circkg.core.errors import CircKGError


def choose_device(wanted: str) -> str:
    if wanted == "cpu":
        return wanted
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise CircKGError("PyTorch finds no CUDA device on this machine. Use --device cpu or auto.")
    return "cuda" if torch.cuda.is_available() else "cpu"
