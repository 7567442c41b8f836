# With no values: one replica on a volume. See docs/operations.md.

image:
  repository: hookgate
  tag: ""  # the chart's appVersion
  digest: ""  # wins over the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# More than one needs both redis and database.
replicaCount: 1
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  targetCPUUtilizationPercentage: 60

# Give a URL, or the name of a secret that holds it under `key`.
redis:
  url: ""
  existingSecret: ""
  key: url
database:
  url: ""
  existingSecret: ""
  key: url

# The volume of a single replica. It is kept when the release is uninstalled.
persistence:
  size: 10Gi
  storageClass: ""
  existingClaim: ""

# A secret with the entries `first-tokens.env` and `keys`. Without it the chart makes one, once.
# Set it where charts are rendered away from the cluster (Argo CD, `helm template`): each rendering makes new keys.
existingSecret: ""

# Any other option of `hookgate serve`, by its name: {deadline: 2, retention-age: 400d}
settings: {}
# For the settings that are secret, such as HOOKGATE_OIDC_CLIENT_SECRET: [{secretRef: {name: oidc}}]
envFrom: []

# One source at most. With none, the built-in pack applies alone.
policy:
  strict: false
  files: {}  # name -> text; a name may hold folders, as in tenants/web/rules.yaml
  existingConfigMap: ""
  bundle:
    url: ""
    publicKey: ""  # PEM
    algorithm: RS256  # of publicKey; only the OPA sidecar must be told
    tokenSecret: ""  # a secret with the entry `token`

# Evaluate Rego in an OPA server beside each replica.
opa:
  enabled: false
  resources:
    requests: {cpu: 250m, memory: 128Mi}
    limits: {memory: 512Mi}

# How long a pod goes on answering after it is told to stop, while the cluster takes it out of its service.
drainSeconds: 15

# Caddy, which ends TLS, exposes the hook routes alone, and turns its own errors into denials.
# Whatever stands before it must pass TCP through: an HTTP proxy's error page would be an allow.
ingress:
  enabled: false
  host: ""
  tlsSecret: ""  # of type kubernetes.io/tls, for example from cert-manager
  # Below the hosts' hook time-out, and above the longest wait for an approval.
  timeoutSeconds: 25
  replicaCount: 2
  image: caddy:2.11.2
  # To share a Gateway API listener with `protocol: TLS` and `tls: {mode: Passthrough}`, in place of a load balancer.
  gateway:
    parentRefs: []  # [{name: edge, namespace: gateways, sectionName: passthrough}]
    apiVersion: gateway.networking.k8s.io/v1  # of TLSRoute: v1alpha2 before Gateway API 1.5
  service:
    type: LoadBalancer  # ClusterIP behind a gateway
    annotations: {}
    loadBalancerSourceRanges: []
  resources:
    requests: {cpu: 100m, memory: 64Mi}
    limits: {memory: 256Mi}

# Who may connect, as NetworkPolicy peers. An empty list is nobody.
networkPolicy:
  enabled: true
  hooksFrom:
    - namespaceSelector: {}
  # The console, the API and the metrics.
  adminFrom:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Rules for what hookgate may reach, beside DNS. With none, it may reach anything.
  egress: []

monitoring:
  labels: {}  # what your Prometheus selects monitors and rules by
  serviceMonitor: false
  rules: false
  runbooksUrl: docs/runbooks.md
  dashboard: false  # a ConfigMap for Grafana's sidecar

# No CPU limit: a throttled verdict misses its deadline, and is a denial.
resources:
  requests: {cpu: 500m, memory: 512Mi}
  limits: {memory: 1Gi}

# Set the ids to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
extraVolumes: []
extraVolumeMounts: []
