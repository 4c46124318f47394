"""Hatch's build hook: compiles the kernel into a wheel, or in place for an editable install."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent))

import c_compilers
import kernel_build


class KernelHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        needed = c_compilers.has_headers() and not c_compilers.machine_can_compile()
        return [self.config["fallback-compiler"]] if needed else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._work = tempfile.TemporaryDirectory()
        try:
            if version == "editable":
                kernel_build.build_in_place()
            else:
                binary = kernel_build.build(Path(self._work.name))
                build_data["force_include"][str(binary)] = f"tfidf_store/kernel/{binary.name}"
                build_data.update(pure_python=False, infer_tag=True)
        except c_compilers.CompilerError as error:
            self.app.display_warning(f"The kernel stays plain Python, which is much slower: {error}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._work.cleanup()
