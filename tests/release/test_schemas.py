import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator
from support import CHECKOUT


def validator(name):
    schema = json.loads((CHECKOUT / f"casp_core/schemas/{name}.schema.json").read_text("utf-8"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_what_the_commands_write_and_print_is_valid(blank):
    blank.casp("init")
    blank.write(
        "casp/facts.json", '{"facts": [{"id": "a", "source": "casp/now.md", "method": "echo 1", "ttl_days": 3}]}'
    )
    for line in ("new log --slug phase-1-first-slice", "fact verify a --yes", "audit bump", "close --ship"):
        blank.commit()
        blank.casp(*line.split())
        validator("state").validate(blank.state)
    validator("facts").validate(json.loads(blank.read("casp/facts.json")))
    validator("report").validate(blank.json("check"))
    blank.write("casp/state.json", "{")
    validator("report").validate(blank.json("check", code=1))


def test_the_state_schema_and_the_gate_know_the_same_keys(repo):
    schema, keys = validator("state").schema, repo.json("query", "state.known_keys")
    assert schema["properties"].keys() == {key["name"] for key in keys} | {"notes"}
    assert set(schema["anyOf"][0]["required"]) == {key["name"] for key in keys if key["required"]}


def test_a_derived_state_is_valid_until_a_pointer_is_left_in_it(blank):
    blank.casp("init", "--team")
    assert validator("state").is_valid(blank.state)
    assert not validator("state").is_valid(blank.state | {"next_prompt": None})


def test_the_manuals_configuration_is_valid():
    example = re.search(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/configuration.md").read_text("utf-8"))[1]
    validator("config").validate(json.loads(json.dumps(yaml.safe_load(example), default=str)))


@pytest.mark.parametrize("settings", [{"plugin": []}, {"rule_timeout": 0}, {"waivers": [{"rule": "CASP-GIT-001"}]}])
def test_the_configuration_schema_and_the_gate_refuse_alike(repo, settings):
    repo.write("casp/config.yaml", json.dumps(settings))
    assert not validator("config").is_valid(settings) and "fail RULE-003" in repo.raised()


@pytest.mark.parametrize(("days", "is_valid"), [(30, True), ("30", True), ("0.5", True), ("0", False), ("soon", False)])
def test_ttl_days_may_be_quoted(days, is_valid):
    fact = validator("facts").schema["properties"]["facts"]["items"]
    assert Draft202012Validator(fact["properties"]["ttl_days"]).is_valid(days) == is_valid
