"""Prints what the window would suggest for a file, and what it would ask, as one JSON object."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from engine.cli import options
from engine.understanding.equivalents import own_column
from engine.understanding.explanation import explain


def add(parser: ArgumentParser) -> None:
    options.add(parser)
    parser.usage = "%(prog)s FILE [OPTIONS]"
    parser.set_defaults(suggest=True)


def run(args: Namespace) -> int:
    table, spec = options.build(args, with_study=False)
    explained = explain(table, spec)
    decision, evidence = spec.decision, spec.evidence
    score = spec.score.column if spec.score else None
    placed = not any(question.about == "favourable" for question in explained.questions)
    amount = decision is not None and decision.kind == "amount"

    def own(*names: str | None) -> list[str]:
        return list(dict.fromkeys(own_column(spec, name) for name in names if name))

    found = {
        "decision": decision and own_column(spec, decision.column),
        "decision_kind": decision and decision.kind,
        "favourable": decision.favourable if decision and placed else [],
        "unfavourable": decision.unfavourable if decision and placed else [],
        "left_out": decision.left_out if decision else [],
        "higher_is_better": decision.higher_is_better if decision and amount else None,
        "protected": own(*spec.group_columns),
        "probabilities": evidence.probabilities,
        "surname": evidence.surname,
        "zip": evidence.zip_code,
        "lending": evidence.lending.model_dump(exclude_defaults=True),
        "features": own(*spec.features, evidence.within, score),
        "kind": evidence.kind,
        "within": evidence.within,
        "score": score,
        "truth": spec.truth and spec.truth.column,
        "ethnicity": evidence.ethnicity,
        "steps": [step.name or step.column for step in evidence.funnel],
        "bonus": evidence.pay.bonus,
        "annual_pay": evidence.pay.annual,
        "source": spec.source.model_dump(mode="json", exclude_defaults=True),
        "sentence": explained.sentence,
        "questions": [
            {
                "about": question.about,
                "text": question.text,
                "option": question.option,
                "answers": [answer.label for answer in question.answers],
            }
            for question in explained.questions
        ],
        "columns": {name: asdict(role) for name, role in explained.roles.items()},
    }
    print(json.dumps(found, indent=2))
    return 0
