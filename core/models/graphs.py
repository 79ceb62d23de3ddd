"""Building an ONNX graph node by node, and a session that runs it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

OPSETS = {"": 23, "com.microsoft": 1}
IR_VERSION = 11


class Graph:
    """Each method returns the name of a value, for later nodes to take."""

    def __init__(self) -> None:
        import onnx

        self._onnx = onnx
        opsets = [onnx.helper.make_opsetid(*one) for one in OPSETS.items()]
        self._model = onnx.ModelProto(ir_version=IR_VERSION, opset_import=opsets, graph={"name": "tact"})

    def input(self, name: str, kind: type, shape: Sequence[int | None]) -> str:
        helper = self._onnx.helper
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._model.graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._model.graph.initializer)}"
        self._model.graph.initializer.append(self._onnx.numpy_helper.from_array(array, name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._model.graph.node)}"
        self._model.graph.node.append(self._onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def session(self, outputs: Sequence[str]) -> Any:
        """It runs on the caller's thread, so it takes no core from a reply that is being written."""
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._model.graph.output.extend(self._onnx.ValueInfoProto(name=name) for name in outputs)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # An arena never gives back what its largest input took.
        options.log_severity_level = 3  # Errors only
        return onnxruntime.InferenceSession(
            self._model.SerializeToString(), options, ["CPUExecutionProvider"]
        )
