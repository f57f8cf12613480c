"""rulelab algorithms"""

import click


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def algorithms(names: tuple[str, ...]) -> None:
    """List the learners, with their parameters and defaults.

    With a NAME, also say what each parameter does.
    """
    import inspect
    import textwrap

    from rulelab.data.cuts.discretizer import METHODS
    from rulelab.experiments.config import USUAL
    from rulelab.experiments.config.algorithms import shown
    from rulelab.experiments.config.sections import chosen
    from rulelab.experiments.plugins.algorithm import defaults_of
    from rulelab.learners.parameters import allowed
    from rulelab.learners.registry import LEARNERS, learner_class, learners_for
    from rulelab.text.tables import TextTable

    for name in [chosen("algorithm", name, LEARNERS) for name in names] or LEARNERS:
        learner = learner_class(name)
        summary, _, details = (inspect.getdoc(learner) or "").partition("\n\n")
        words = allowed(learner) | {"discretizer": f"one of {', '.join(METHODS)}"}
        click.echo(f"{name}: {' '.join(summary.split())}")
        if len(kinds := [kind.noun for kind in USUAL if name in learners_for(kind)]) > 1:
            click.echo(f"  Its target may be {', '.join(kinds[:-1])} or {kinds[-1]}.")
        rows = [
            [f"{parameter}: {shown(default)}", words.get(parameter, "")]
            for parameter, default in defaults_of(learner).items()
        ]
        click.echo(textwrap.indent(str(TextTable([], rows)), "  "))
        click.echo(f"\n{details}\n" if names and details else "")
