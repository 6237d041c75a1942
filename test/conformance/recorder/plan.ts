import { parse } from 'yaml';

const CLASS_KINDS = ['PriorityClass', 'RuntimeClass'];

/** Sorts a case's documents by their part in the trial. Each is sent as written; `object` only tells where to. */
export function planOf({ id, family, yaml }) {
  if (family === 'spelling') return { id, namespace: id, yaml, needsKubectl: true, classes: [], nodes: [], policy: [] };
  const setting = yaml.split(/^---\n/m).map((text) => ({ text, object: parse(text) }));
  const subject = setting.pop();
  const classes = setting.filter(({ object }) => CLASS_KINDS.includes(object.kind));
  const nodes = setting.filter(({ object }) => object.kind === 'Node');
  const policy = setting.filter((document) => !classes.includes(document) && !nodes.includes(document));
  return { id, namespace: subject.object.metadata.namespace ?? id, classes, nodes, policy, subject };
}

/** Classes belong to the whole cluster, so cases that share a name must agree on what it means. */
export function sharedClasses(plans) {
  const byName = new Map();
  for (const { id, classes } of plans) {
    for (const document of classes) {
      const name = `${document.object.kind} ${document.object.metadata.name}`;
      if (byName.has(name) && byName.get(name).text !== document.text)
        throw new Error(`${id} defines ${name} differently from an earlier case. Give it another name.`);
      byName.set(name, document);
    }
  }
  return [...byName.values()];
}
