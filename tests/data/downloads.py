"""A server on loopback that stands in for OpenML and the Department for Transport."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from rulelab.cli import main

_NAMESPACE = 'xmlns:oml="http://openml.org/openml"'


class Server(ThreadingHTTPServer):
    """Serves `files` by path, and keeps the paths asked for. When `silent`, it never answers.

    `faults` are for the next requests: a status and its page, or None for silence.
    `moved` has where some paths redirect to, with their query.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.asked, self.faults, self.moved = {}, [], [], {}
        self.silent, self.cut_short = False, False
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def add_openml(self, id, arff, **fields):
        fields = {
            "id": id,
            "name": f"set{id}",
            "version": 1,
            "format": "ARFF",
            "url": f"{self.url}/{id}.arff",
            "parquet_url": f"{self.url}/bucket/{id}.pq",
            "md5_checksum": hashlib.md5(_bytes(arff)).hexdigest(),
            **fields,
        }
        body = "".join(f"<oml:{key}>{value}</oml:{key}>" for key, value in fields.items())
        self.files[f"/{id}.arff"] = arff
        self.files[f"/api/v1/xml/data/{id}"] = (
            f'<oml:data_set_description xmlns:oml="urn:openml">{body}</oml:data_set_description>'
        )

    def add_task(self, id, data_id, target, kind=(1, "Supervised Classification")):
        """As OpenML's API answers `task/{id}`, and so for a suite below."""
        target = f"<oml:target_feature>{target}</oml:target_feature>" * bool(target)
        self.files[f"/api/v1/xml/task/{id}"] = f"""<oml:task {_NAMESPACE}>
          <oml:task_id>{id}</oml:task_id>
          <oml:task_name>Task {id}</oml:task_name>
          <oml:task_type_id>{kind[0]}</oml:task_type_id>
          <oml:task_type>{kind[1]}</oml:task_type>
          <oml:input name="source_data">
            <oml:data_set><oml:data_set_id>{data_id}</oml:data_set_id>{target}</oml:data_set>
          </oml:input>
          <oml:input name="estimation_procedure"><oml:estimation_procedure>
            <oml:id>1</oml:id>
            <oml:type>crossvalidation</oml:type>
            <oml:data_splits_url>{self.url}/api_splits/get/{id}/splits.arff</oml:data_splits_url>
            <oml:parameter name="number_repeats">1</oml:parameter>
            <oml:parameter name="number_folds">10</oml:parameter>
          </oml:estimation_procedure></oml:input>
        </oml:task>"""

    def add_suite(self, id, alias, tasks, of="task"):
        listed = "".join(f"<oml:task_id>{task}</oml:task_id>" for task in tasks)
        reply = f"""<oml:study {_NAMESPACE}>
          <oml:id>{id}</oml:id>
          <oml:alias>{alias}</oml:alias>
          <oml:main_entity_type>{of}</oml:main_entity_type>
          <oml:name>Made up</oml:name>
          <oml:description>Für tests</oml:description>
          <oml:visibility>public</oml:visibility>
          <oml:status>active</oml:status>
          <oml:creation_date>2019-02-21T18:47:13</oml:creation_date>
          <oml:creator>1</oml:creator>
          <oml:tasks>{listed}</oml:tasks>
        </oml:study>"""
        self.files |= {f"/api/v1/xml/study/{name}": reply for name in (id, alias)}


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        path, mark, query = self.path.partition("?")
        fault = self.server.faults.pop(0) if self.server.faults else ()
        if self.server.silent or fault is None:
            self.server.stopped.wait()
        elif fault:
            self.send_response(fault[0])
            self.end_headers()
            self.wfile.write(fault[1].encode())
        elif path in self.server.moved:
            self.send_response(302)
            self.send_header("Location", self.server.moved[path] + mark + query)
            self.end_headers()
        elif path not in self.server.files:
            self.send_error(404)
        else:
            body = _bytes(self.server.files[path])
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:-5] if self.server.cut_short else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True, name="server")
def loopback_server(tmp_path_factory, monkeypatch):
    """Every download goes to this server, and every cache to a folder of the test's own."""
    server, home = Server(), tmp_path_factory.mktemp("home")
    monkeypatch.setenv("RULELAB_OPENML_SERVER", f"{server.url}/api/v1/xml")
    monkeypatch.setenv("RULELAB_STATS19_URL", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for setting in ("RULELAB_CACHE", "OPENML_CACHE_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(setting, str(home / setting))
    monkeypatch.delenv("RULELAB_DATA", raising=False)
    yield server
    server.stop()


def datasets_command(*arguments):
    return CliRunner().invoke(main, ["datasets", *map(str, arguments)])
