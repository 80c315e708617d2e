"""`branchline schema`: the JSON Schema of a config, for completion in an editor."""

import argparse
import json

from branchline.spec.dag import Dag
from branchline.spec.schema import json_schema
from branchline.testing.scenario import ScenarioFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scenarios", action="store_true", help="that of a scenario file instead")


def main(args: argparse.Namespace) -> int:
    if args.scenarios:
        schema = json_schema(ScenarioFile, "Branchline scenarios")
    else:
        schema = json_schema(Dag, "Branchline config")
    print(json.dumps(schema, indent=2))
    return 0
