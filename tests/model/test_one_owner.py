import re

from support import CHECKOUT


def source_files(pattern):
    files = [*CHECKOUT.glob("casp_core/**/*.py"), *CHECKOUT.glob("plugins/casp_providers/*.py")]
    return sorted(str(path.relative_to(CHECKOUT)) for path in files if re.search(pattern, path.read_text("utf-8")))


def test_one_module_reads_and_writes_the_pointer_and_the_lists():
    keys = "(phases_(shipped|queued|backlog)|next_prompt|next_phase|current_phase)"
    assert source_files(f'"{keys}"|set_state\\({keys}') == [
        "casp_core/model/queue_state.py",
        "casp_core/model/state.py",
    ]


def test_only_the_remedies_and_the_engines_own_checks_name_a_rule():
    assert source_files(r'"CASP-[A-Z]') == ["casp_core/engine/engine_checks.py", "casp_core/recovery/recover.py"]
