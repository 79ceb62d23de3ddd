"""Building an ONNX graph node by node, and a session that runs it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

OPSETS = {"": 23, "com.microsoft": 1}
IR_VERSION = 11
ON_CPU = ["CPUExecutionProvider"]
INLINE_BELOW = 1024  # Bytes. Shapes must be in the graph itself.
ALIGNMENT = 4096  # Bytes


class Graph:
    """Each method returns the name of a value, for later nodes to take."""

    def __init__(self) -> None:
        import onnx

        self._onnx = onnx
        self._constants: dict[str, NDArray[Any]] = {}
        opsets = [onnx.helper.make_opsetid(*one) for one in OPSETS.items()]
        self._model = onnx.ModelProto(ir_version=IR_VERSION, opset_import=opsets, graph={"name": "tact"})

    def input(self, name: str, kind: type, shape: Sequence[int | None]) -> str:
        helper = self._onnx.helper
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._model.graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, array: NDArray[Any]) -> str:
        """Its numbers stay out of the graph, of which a session would keep a second copy."""
        name = f"constant{len(self._constants)}"
        self._constants[name] = np.ascontiguousarray(array)
        self._external(name, array, location=name)
        return name

    def node(self, operator: str, *inputs: str, outputs: Sequence[str] = (), **attributes: Any) -> str:
        outputs = outputs or [f"value{len(self._model.graph.node)}"]
        self._model.graph.node.append(self._onnx.helper.make_node(operator, inputs, outputs, **attributes))
        return outputs[0]

    def linear_in_8_bits(self, inputs: str, weight: NDArray[np.float32], block: int) -> str:
        """`inputs @ weight.T`, with a scale for each `block` of weights, and for each of activations."""
        rows, columns = weight.shape
        blocks = np.pad(weight, [(0, 0), (0, -columns % block)]).reshape(rows, -1, block)
        scales = np.maximum(np.abs(blocks).max(2) / 127, 1e-12)
        blocks /= scales[..., None]
        blocks += 128.5  # The levels lie around 128, and the cast below rounds down.
        arguments = inputs, self.constant(blocks.astype(np.uint8)), self.constant(scales)
        shape = {"N": rows, "K": columns, "bits": 8, "block_size": block}
        return self.node("MatMulNBits", *arguments, domain="com.microsoft", accuracy_level=4, **shape)

    def session(self, outputs: Sequence[str], threads: int = 1) -> Any:
        """One of the `threads` is the caller's."""
        import onnxruntime

        own = options(threads)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in self._constants.values()]
        own.add_external_initializers(list(self._constants), values)  # The session copies them.
        return onnxruntime.InferenceSession(self._serialized(outputs), own, ON_CPU)

    def _external(self, name: str, array: NDArray[Any], **place: object) -> None:
        tensor = self._model.graph.initializer.add(name=name, dims=array.shape, data_location="EXTERNAL")
        tensor.data_type = self._onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))

    def _serialized(self, outputs: Sequence[str]) -> bytes:
        self._model.graph.output.extend(self._onnx.ValueInfoProto(name=name) for name in outputs)
        return bytes(self._model.SerializeToString())


class FileGraph(Graph):
    """A graph too large to hold in memory. Its constants go into a file as they come."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file, self._data = file, file.with_suffix(".data")

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._model.graph.initializer)}"
        if array.nbytes < INLINE_BELOW:
            self._model.graph.initializer.append(self._onnx.numpy_helper.from_array(array, name))
            return name
        with self._data.open("ab") as data:
            data.write(bytes(-data.tell() % ALIGNMENT))
            self._external(name, array, location=self._data.name, offset=data.tell(), length=array.nbytes)
            data.write(np.ascontiguousarray(array).data)
        return name

    def save(self, outputs: Sequence[str]) -> None:
        self._file.write_bytes(self._serialized(outputs))


def no_adapter(session: Any) -> dict[str, NDArray[np.float32]]:
    """Return a matrix of rank 0 for each of its LoRA inputs."""
    inputs = (one for one in session.get_inputs() if ".lora_" in one.name)
    return {one.name: np.zeros([size or 0 for size in one.shape], np.float32) for one in inputs}


def options(threads: int, *, is_large: bool = False) -> Any:
    """Return a session's options. A large graph keeps its threads and its memory ready between steps."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    own = onnxruntime.SessionOptions()
    own.intra_op_num_threads = threads
    # A thread that spins while it waits would take a core from a reply that is being written.
    own.add_session_config_entry("session.intra_op.allow_spinning", str(int(is_large)))
    own.add_session_config_entry("session.force_spinning_stop", "1")
    own.enable_cpu_mem_arena = is_large  # An arena never gives back what its largest input took.
    own.enable_mem_pattern = False  # It would keep a plan for every length of input.
    own.log_severity_level = 3  # Errors only
    return own
