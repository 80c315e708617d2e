"""The `bash` kind."""

from functools import partial
from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk.bases.decorator import DecoratedOperator, task_decorator_factory

from branchline.build.step import StepBuilder
from branchline.runtime.bash import prepare


class BashTask(DecoratedOperator, BashOperator):
    """`@task.bash`, for a function that gives an `Invocation`.

    Airflow's own renders the returned command a second time, looks for a template file if it ends
    in `.sh`, and stores the environment, secrets included, with the task's rendered fields.
    """

    custom_operator_name = "@task.bash"
    template_fields = (*DecoratedOperator.template_fields, "bash_command")
    template_ext = ()
    overwrite_rtif_after_execution = True

    def execute(self, context: Any) -> Any:
        invocation = self.python_callable(*self.op_args, **{**context, **self.op_kwargs})
        self.bash_command, self.cwd = invocation.command, invocation.cwd
        self.env = invocation.variables
        return super().execute(context)


_bash_task = partial(task_decorator_factory, decorated_operator_class=BashTask)


def build(builder: StepBuilder) -> Any:
    bash = builder.task.spec.bash
    assert bash is not None
    return builder.taskflow(
        _bash_task,
        partial(prepare, bash),
        bash_command="",
        append_env=bash.append_env,
        skip_on_exit_code=bash.skip_on_exit_code,
        output_encoding=bash.output_encoding,
    )
