"""An 8-bit encoder on the CPU."""

import os
from pathlib import Path

import numpy as np

from fieldlore_workers.encoders import Ids, States


class OnOnnx:
    def __init__(self, graph: Path, threads: int, batch_tokens: int) -> None:
        """The 8-bit scale is set for a whole batch. Only with no batching is a row's result free of its neighbours."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the runtime loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = False  # it would keep the most that it ever needed
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.batch_tokens = batch_tokens
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._wanted = [each.name for each in self._session.get_inputs()]

    def run(self, ids: Ids, mask: Ids) -> States:
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states: States = self._session.run(None, {name: given[name] for name in self._wanted})[0]
        return states
