import json

import pytest

from tests.http_tasks.conftest import reply

CURSOR = "paginate: {items: response.json.items, cursor: {param: after, from: response.json.next}"


def page(items, **rest):
    return reply({"items": items, **rest})


@pytest.mark.parametrize("end", [{}, {"next": None}, {"next": ""}, {"next": False}])
def test_a_cursor_goes_on_past_an_empty_page(call, api, end):
    api.replies(page([1, 2], next="a+b="), page([], next=0), page([3], **end))
    result = call(CURSOR + "}\nquery: {limit: 2}").results["t"]
    assert (result["items"], result["pages"], result["status"]) == ([1, 2, 3], 3, 200)
    assert api.targets == ["/?limit=2", "/?limit=2&after=a%2Bb%3D", "/?limit=2&after=0"]


def test_a_cursor_can_depend_on_a_flag_and_go_in_the_body(call, api):
    api.replies(page([{"id": 7}], more=True), page([{"id": 8}], more=False))
    run = call("""
        json: {filter: new}
        paginate:
          items: response.json.items
          cursor: {param: after, from: "response.json.items[-1].id if response.json.more"}
          send_in: json
        select: response.items | map(attribute='id')
    """)
    assert run.results == {"t": [7, 8]}
    assert [each.json for each in api.requests] == [
        {"filter": "new"},
        {"filter": "new", "after": 7},
    ]


def test_a_next_url_may_be_relative_or_absolute(call, api):
    links = ["?p=2", "more?p=3", f"{api.url}/last", None]
    api.replies(*(page([n], next=link) for n, link in enumerate(links)))
    run = call("""
        endpoint: /v1/orders
        query: {limit: 1}
        paginate: {items: response.json.items, next_url: response.json.next}
    """)
    assert run.results["t"]["items"] == [0, 1, 2, 3]
    assert api.targets == ["/v1/orders?limit=1", "/v1/orders?p=2", "/v1/more?p=3", "/last"]


def test_a_link_header(call, api):
    link = '</o?p=9>; rel="last", </o?p=2&ids=1,2;3>; title="a; b"; rel="next"'
    api.replies(reply([1], Link=link), reply([2], Link='</o?p=1>; rel="prev"'))
    run = call("paginate: {items: response.json, next_url: response.links.next}")
    assert run.results["t"]["items"] == [1, 2]
    assert api.targets[1] == "/o?p=2&ids=1,2;3"


@pytest.mark.parametrize(
    ("style", "query", "sent"),
    [
        ("page", "{}", ["1", "2", "3"]),
        ("page", "{n: 0}", ["0", "1", "2"]),
        ("offset", "{}", ["0", "2", "3"]),
        ("offset", "{n: 10}", ["10", "12", "13"]),
    ],
)
def test_counted_paging_ends_at_an_empty_page(call, api, style, query, sent):
    api.replies(page([1, 2]), page([3]), page(None))
    keys = f"query: {query}\npaginate: {{items: response.json.items, {style}: n, max_pages: 2}}"
    assert call(keys).results["t"]["items"] == [1, 2, 3]
    assert [request.args.getlist("n") for request in api.requests] == [[n] for n in sent]


def test_only_the_page_that_failed_is_repeated(call, api):
    api.replies(page([1], next="b"), reply(status=503), page([2]))
    assert call(CURSOR + "}").results["t"]["items"] == [1, 2]
    assert api.targets == ["/", "/?after=b", "/?after=b"]


@pytest.mark.parametrize(
    ("keys", "third", "message"),
    [
        ("}", page([3], next="a"), "already read"),
        (", max_pages: 2}", page([3]), "more than max_pages (2)"),
        ("}\nmax_response_size: 60", page([3]), "the pages are together larger"),
        ("}", reply({"error": "oops"}), '{"error": "oops"}'),
        ("}", page({"a": 1}), "is not a list"),
        ("}\nresponse_check: 3 not in response.json.items", page([3]), "response_check"),
    ],
)
def test_it_fails_rather_than_return_a_part(call, api, keys, third, message):
    api.replies(page([1], next="a"), page([2], next="b"), third)
    run = call(CURSOR + keys)
    assert message in run.errors["t"]
    assert run.instance("t").xcoms == {}


def test_all_pages_come_over_one_connection(call, raw_server):
    clients = []

    def respond(handler):
        clients.append(handler.client_address)
        body = json.dumps([len(clients)] if len(clients) <= 50 else []).encode()
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    run = call(f"url: {raw_server(respond)}\npaginate: {{items: response.json, page: p}}")
    assert run.results["t"]["items"] == list(range(1, 51))
    assert len(set(clients)) == 1
