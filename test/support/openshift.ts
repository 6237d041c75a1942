const toParameters = (defaults) =>
  Object.entries(defaults).map(([name, value]) => `  - name: ${name}\n${value ? `    value: "${value}"\n` : ''}`);

/** Returns a Template with one Deployment. A parameter whose default is undefined is declared without a value. */
export const template = (name = 'web', defaults = {}) => `apiVersion: template.openshift.io/v1
kind: Template
metadata: { name: ${name} }
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: \${NAME}
    spec:
      replicas: \${{COUNT}}
      selector: { matchLabels: { app: web } }
      template:
        metadata: { labels: { app: web } }
        spec:
          containers:
            - name: app
              image: example.com/web:1
              resources:
                requests:
                  cpu: 100m
                  memory: \${MEMORY_REQUEST}
                limits:
                  memory: \${MEMORY_LIMIT}
parameters:
${toParameters({ NAME: name, COUNT: '2', MEMORY_REQUEST: '256Mi', MEMORY_LIMIT: '1Gi', ...defaults }).join('')}`;

/** Returns a Template with a quota for its namespace. */
export const QUOTA_TEMPLATE = `apiVersion: v1
kind: Template
metadata: { name: quota }
objects:
  - { apiVersion: v1, kind: ResourceQuota, metadata: { name: team }, spec: { hard: { requests.cpu: "\${QUOTA_CPU}" } } }
parameters: [{ name: QUOTA_CPU, value: "10" }]
`;
