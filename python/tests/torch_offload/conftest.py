import importlib.util

import pytest

# The package is tested without PyTorch too.
collect_ignore_glob = [] if importlib.util.find_spec("torch") else ["test_*.py"]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(autouse=True)
def seeded():
    import torch

    torch.manual_seed(1)
    torch.set_num_threads(1)
