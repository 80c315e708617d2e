"""The work of an `http` task: one request, every page of one, or one poll."""

from __future__ import annotations

import logging
from contextlib import closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from airflow.providers.common.compat.sdk import AirflowSensorTimeout
from airflow.sdk import PokeReturnValue
from requests.structures import CaseInsensitiveDict

from branchline.expressions.evaluate import as_condition
from branchline.runtime.functions import call_function
from branchline.runtime.http import address, connection, network
from branchline.runtime.http.client import Client
from branchline.runtime.http.errors import TransientError
from branchline.runtime.http.inspection import Inspection
from branchline.runtime.http.paging import Pager
from branchline.runtime.http.render import Renderer, Request
from branchline.runtime.http.secrets import Secrets
from branchline.runtime.http.storable import check_storable
from branchline.runtime.masking import hide
from branchline.spec.http import CheckFunction

if TYPE_CHECKING:
    from branchline.runtime.http.reply import Reply
    from branchline.runtime.scope import Scope
    from branchline.spec.http import Http

log = logging.getLogger(__name__)

_TIMEOUT_LEAD = 0.25
"""Seconds by which to beat Airflow's own timeout, which cannot say what the last poll saw."""


def request(spec: Http, scope: Scope) -> Any:
    with closing(_Call(spec, scope)) as call:
        log.info("%s", call.request)
        if spec.paginate:
            pages = Pager(spec.paginate, call.client, call.fetch).read(call.request)
            return call.stored(
                scope.evaluate(spec.select, response=pages) if spec.select else pages
            )
        seen = call.fetch(call.request)
        log.info("%s", seen.reply.summary())
        return call.result(seen)


def poll(spec: Http, scope: Scope) -> PokeReturnValue:
    """Ask once. A passing failure waits for the next poll, so that no worker sleeps over it."""
    with closing(_Call(spec, scope)) as call:
        try:
            seen = call.inspect(call.client.fetch_once(call.request))
        except TransientError as error:
            return _poll_again(spec, scope, str(error), error.retry_after)
        if not seen.holds(spec.until or ""):
            return _poll_again(spec, scope, seen.reply.describe(), seen.reply.retry_after())
        log.info("`%s` is true. %s", spec.until, seen.reply.summary())
        call.check(seen)
        return PokeReturnValue(is_done=True, xcom_value=call.result(seen))


def _poll_again(spec: Http, scope: Scope, saw: str, retry_after: float | None) -> PokeReturnValue:
    log.info("Not yet: %s", saw)
    sensor = scope.context["task"]
    started = scope.context["ti"].get_first_reschedule_date(scope.context)
    left = sensor.timeout - ((datetime.now(UTC) - started).total_seconds() if started else 0)
    if left < _TIMEOUT_LEAD:
        raise AirflowSensorTimeout(
            f"`{spec.until}` was still false after poll_timeout ({spec.poll_timeout}). "
            f"The last poll: {saw}"
        )
    wait = max(spec.poll_interval.total_seconds(), retry_after or 0)
    sensor.poke_interval = network.current().delay(min(wait, left))
    return PokeReturnValue(is_done=False)


class _Call:
    """The task's request, with the client that sends it."""

    def __init__(self, spec: Http, scope: Scope) -> None:
        self._spec = spec
        self._scope = scope
        self._secrets = Secrets()
        renderer = Renderer(spec, scope.names, self._secrets)
        if spec.conn_id is None:
            service = connection.from_url(renderer.url())
        else:
            service = connection.from_connection(scope.text(spec.conn_id))
        headers = renderer.headers()
        self.client = Client(spec, service, headers, self._secrets)
        endpoint = renderer.endpoint()
        is_link = address.is_whole(endpoint)
        url = endpoint if is_link else address.join(service.url, endpoint)
        types = (
            CaseInsensitiveDict(each).get("content-type") for each in (headers, service.headers)
        )
        self.request = renderer.request(url, *types)
        if is_link:
            home = Request(self.request.method, service.url)
            self.client.follow(home, url)  # Raises if the request may not go there.

    def close(self) -> None:
        self.client.close()

    def fetch(self, request: Request) -> Inspection:
        seen = self.inspect(self.client.fetch(request))
        self.check(seen)
        return seen

    def inspect(self, reply: Reply) -> Inspection:
        if self._spec.log_response:
            log.info("Response: %s", hide(reply.text))
        return Inspection(reply, self._scope.names)

    def check(self, seen: Inspection) -> None:
        check = self._spec.response_check
        if check is None:
            return
        if isinstance(check, CheckFunction):
            name = check.python
            passed = as_condition(call_function(name, self._scope, [seen.reply.response], {}), name)
        else:
            name, passed = check, seen.holds(check, TransientError)
        if not passed:
            raise TransientError(f"The response_check `{name}` failed. {seen.reply.describe()}")

    def result(self, seen: Inspection) -> Any:
        select = self._spec.select
        return self.stored(seen.value(select) if select else seen.reply.result())

    def stored(self, result: Any) -> Any:
        check_storable(result)
        return self._secrets.removed_from(result)
