"""The chart against a real kube-apiserver, which has no nodes and so runs nothing."""

import json
import secrets
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml

from hookgate.programs import pinned_program
from tests.support.chart import CHART, Release, helm
from tests.support.containers import ROOT, bearer, run
from tests.support.services import LocalService, Service
from tests.support.waiting import free_port, wait_until

MODES = yaml.safe_load(Path(__file__).with_name("modes.yaml").read_text())
STRICT_DRY_RUN = {"dryRun": "All", "fieldValidation": "Strict"}


class Cluster:
    def __init__(self, api, kubeconfig):
        self.api = api
        self._kubeconfig = kubeconfig

    def helm(self, *args):
        return helm(*args, "--kubeconfig", self._kubeconfig)

    def create(self, manifest, **params):
        group = f"/apis/{manifest['apiVersion']}" if "/" in manifest["apiVersion"] else "/api/v1"
        resources = self.api.get(group).raise_for_status().json()["resources"]
        resource = next(one for one in resources if one["kind"] == manifest["kind"] and "/" not in one["name"])
        scope = "/namespaces/default" if resource["namespaced"] else ""
        return self.api.post(f"{group}{scope}/{resource['name']}", json=manifest, params=params)

    def objections(self, manifest):
        reply = self.create(manifest, **STRICT_DRY_RUN)
        return reply.headers.get_list("warning") + ([] if reply.is_success else [reply.json()["message"]])

    def define(self, kind, group="monitoring.coreos.com"):
        """Another project's kind, whose spec may hold anything."""
        plural = f"{kind.lower()}s"
        spec = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
        definition = {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
            },
        }
        self.create(definition).raise_for_status()
        wait_until(lambda: plural in self.api.get(f"/apis/{group}/v1").text)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, token, port = tmp_path_factory.mktemp("cluster"), secrets.token_hex(), free_port()
    url, store, peers = f"https://127.0.0.1:{port}", *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", folder / "accounts.pem")
    etcd = [
        pinned_program("etcd", "etcd", "3.4.16"),
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peers}",
    ]
    apiserver = [
        pinned_program("kube-apiserver", "kubernetes-server", "1.34.3"),
        f"--etcd-servers={store}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--service-account-key-file=accounts.pem",
        "--service-account-signing-key-file=accounts.pem",
        "--service-account-issuer=https://127.0.0.1",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--disable-admission-plugins=ServiceAccount",
        "--watch-cache=false",
    ]
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": {"server": url, "insecure-skip-tls-verify": True}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    with ExitStack() as stack:
        api = stack.enter_context(httpx.Client(base_url=url, headers=bearer(token), verify=False, timeout=60))
        for command, health in ((etcd, f"{store}/health"), (apiserver, f"{url}/readyz")):
            service = Service(LocalService(command, folder), health, lambda at: api.get(at).is_success, httpx.HTTPError)
            stack.enter_context(service.running())
        restricted = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        patch = {
            "json": {"metadata": {"labels": restricted}},
            "headers": {"content-type": "application/merge-patch+json"},
        }
        wait_until(lambda: api.patch("/api/v1/namespaces/default", **patch).is_success)
        cluster = Cluster(api, folder / "kubeconfig")
        cluster.define("ServiceMonitor")
        cluster.define("PrometheusRule")
        cluster.define("TLSRoute", "gateway.networking.k8s.io")
        yield cluster


@pytest.mark.parametrize("mode", MODES)
def test_a_restricted_namespace_takes_each_mode(cluster, mode):
    release = Release.render(MODES[mode])

    assert release.pod()["enableServiceLinks"] is False
    for manifest in release.objects:
        assert cluster.objections(manifest) == [], manifest["kind"]


def test_a_restricted_namespace_takes_the_sidecar_example(cluster):
    assert cluster.objections(yaml.safe_load((ROOT / "deploy/sidecar.yaml").read_text())) == []


@pytest.mark.parametrize(
    ("fault", "objection"),
    [
        ({"ports": [{"containerPort": 70000}]}, "between 1 and 65535"),
        ({"arguments": []}, "unknown field"),
        ({"securityContext": {}}, "PodSecurity"),
    ],
)
def test_the_cluster_objects_to_a_faulty_pod(cluster, fault, objection):
    release = Release.render({})
    release.pod()["containers"][0].update(fault)

    assert objection in " ".join(cluster.objections(release.get("Deployment")))


def test_tokens_keys_and_volume_outlive_an_upgrade_and_a_reinstall(cluster):
    def secret():
        return cluster.api.get("/api/v1/namespaces/default/secrets/kept-hookgate").json()["data"]

    cluster.helm("install", "kept", CHART)
    first = secret()

    cluster.helm("upgrade", "kept", CHART, "--set", "settings.deadline=2")
    assert secret() == first

    cluster.helm("uninstall", "kept")
    claim = cluster.api.get("/api/v1/namespaces/default/persistentvolumeclaims/kept-hookgate").json()
    assert claim["kind"] == "PersistentVolumeClaim" and "deletionTimestamp" not in claim["metadata"]

    cluster.helm("install", "kept", CHART)
    assert secret() == first
