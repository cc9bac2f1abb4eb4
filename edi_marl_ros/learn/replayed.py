"""Two ways to spare Python's overhead in a function that repeats the same operations on the same tensors."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule

from edi_marl_ros.errors import UserError


class Graphed:
    """A function of tensors that, on a GPU, is replayed as one CUDA graph once it has run for real."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.eager_calls = function, 2
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *arguments: Tensor) -> Any:
        """Run the function. The result is only good until the next call."""
        if not arguments[0].is_cuda or self.eager_calls > 0:
            self.eager_calls -= 1
            return self.function(*arguments)
        if self.graph is None:
            self.graph, self.arguments = torch.cuda.CUDAGraph(), [argument.clone() for argument in arguments]
            with torch.cuda.graph(self.graph, stream=torch.cuda.Stream()):
                self.result = self.function(*self.arguments)
        torch._foreach_copy_(self.arguments, arguments)
        self.graph.replay()
        return self.result


def compiled(update: Callable[..., None], example: Sequence[Tensor], state: Iterable[Tensor]) -> Callable[..., None]:
    """Record an update once, backward passes and optimiser included, and compile it to C++.

    Args:
        update: Changes tensors in place. It must do the same operations on every call.
        example: Arguments of the right shapes.
        state: The tensors that it changes. They are left as they were.
    """
    from torch._dynamo.exc import BackendCompilerFailed
    from torch.fx.experimental.proxy_tensor import make_fx

    before = [(tensor, tensor.clone()) for tensor in state]
    graph = make_fx(lambda *arguments: update(*arguments))(*example)
    _one_input_a_storage(graph)
    fast = torch.no_grad()(torch.compile(graph, dynamic=False, options={"cpp_wrapper": True}))
    try:
        fast(*example)
    except BackendCompilerFailed as error:
        cause = str(error.inner_exception).partition("\n")[0]
        raise UserError(f"compiling the update failed, so install g++ or unset optimiser.compiled: {cause}") from error
    for tensor, values in before:
        tensor.copy_(values)
    return fast


def _one_input_a_storage(module: GraphModule) -> None:
    """Read each recorded tensor as a view of its storage, since the compiler refuses inputs that share memory."""
    graph, numbers = module.graph, dict[int, int]()
    for node in graph.find_nodes(op="get_attr"):
        tensor = getattr(module, node.target)
        storage = tensor.untyped_storage()
        name = f"storage_{numbers.setdefault(storage.data_ptr(), len(numbers))}"
        module.register_buffer(name, tensor.new_empty(0).set_(storage))
        with graph.inserting_before(node):
            view = graph.get_attr(name), tuple(tensor.shape), tensor.stride(), tensor.storage_offset()
            node.replace_all_uses_with(graph.call_function(torch.ops.aten.as_strided.default, view))
        graph.erase_node(node)
    module.recompile()
