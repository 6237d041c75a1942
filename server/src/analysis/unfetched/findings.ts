// Checks the values of a release whose chart is not fetched. Each block is judged as a container of which nothing else
// is known, so a finding holds whatever the chart's defaults are. Only the chart can confirm that it reads the block.
import { groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { SIDES } from '../../kubernetes/objects/amount';
import type { Workload } from '../../kubernetes/objects/objects';
import { childOrigin, isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import { DecodeNotes, Field } from '../../manifest/field';
import type { FieldError, Manifest } from '../../manifest/manifest';
import { readObject } from '../../manifest/readers/object';
import { markPartlyUnknown } from '../../manifest/readers/requirements';
import type { WrittenBlock } from '../../render/release-values';
import { findNode } from '../../render/trace';
import type { Edit, Fix } from '../../rules/fix';
import type { Finding } from '../../rules/rule';
import { attributeToWrongUnit } from '../../rules/wrong-unit';
import { parse } from '../../syntax/parse/parse';
import { createTargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import type { RuleFinding } from '../diagnostics/rule-finding';
import { getWrittenValues, listReleasesReading, type UnfetchedRelease } from './releases';

const KEY_RULES = ['misspelt-key', 'misplaced-key'];
const AMOUNT_RULES = ['limit-range', 'invalid-resource-name', 'request-exceeds-limit'];
const ASSUMPTION =
  'Assumes that the chart applies each resources block to a container. The chart has not been fetched.';
const BARE_POD = parse('spec: { containers: [{ name: main }] }').root;

/** Returns the findings in a document from which unfetched releases take values. */
export function checkUnfetchedValues(context: AnalysisContext, manifest: Manifest): RuleFinding[] {
  return listReleasesReading(context, manifest.render ?? manifest.file).flatMap(
    (release) => context.once(checkRelease, release).get(manifest) ?? [],
  );
}

function checkRelease(context: AnalysisContext, release: UnfetchedRelease): Map<Manifest, RuleFinding[]> {
  const { blocks, keyErrors } = getWrittenValues(context, release);
  const findings = [
    ...keyErrors.flatMap((error) => checkKey(context, error)),
    ...blocks.flatMap((block) => checkAmounts(context, release, block)),
  ];
  return groupBy(findings, ({ manifest }) => manifest);
}

function checkKey({ services }: AnalysisContext, error: FieldError): RuleFinding[] {
  const manifest = error.origin.document as Manifest;
  // A whole object in the values has been checked with its document.
  if (manifest.fieldErrors.some(({ kind, origin }) => kind === 'misspelt' && isSameOrigin(origin, error.origin)))
    return [];
  return services.rules
    .filter(({ id }) => KEY_RULES.includes(id))
    .flatMap((rule) =>
      [...(rule.checkDocument?.({ ...manifest, fieldErrors: [error] }) ?? [])].map((finding) => ({
        rule,
        manifest,
        finding: qualify(finding, (fix) => fix),
      })),
    );
}

function checkAmounts(context: AnalysisContext, release: UnfetchedRelease, block: WrittenBlock): RuleFinding[] {
  const rules = context.services.rules.filter(({ id }) => AMOUNT_RULES.includes(id));
  const amounts = SIDES.flatMap((side) => [...block.resources[side].values()]);
  const isNew = ({ origin, related = [] }: Finding, id: string): boolean =>
    amounts.some((amount) => isSameOrigin(amount.origin, origin)) &&
    // A request and a limit in one document have been compared with that document.
    (id !== 'request-exceeds-limit' || related.some((other) => other.origin.document !== origin.document));
  return predictBlock(context, release, block).flatMap((subject) =>
    rules.flatMap((rule) =>
      [...(rule.checkWorkload?.(subject) ?? [])]
        .filter((finding) => isNew(finding, rule.id))
        .map((finding) => ({
          rule,
          subject,
          manifest: finding.origin.document as Manifest,
          finding: qualify(attributeToWrongUnit(rule, finding), (fix) =>
            fix.corrects ? fix : placeFix(context, release, block, fix),
          ),
        })),
    ),
  );
}

function qualify(finding: Finding, adapt: (fix: Fix) => Fix | undefined): Finding {
  return {
    ...finding,
    uncertain: true,
    assumptions: [...(finding.assumptions ?? []), ASSUMPTION],
    fixes: (facts) => (finding.fixes?.(facts) ?? []).flatMap((fix) => adapt({ ...fix, safe: false }) ?? []),
  };
}

/** Predicts a pod whose only known part is one container with the block, in each target of the release. */
function predictBlock(context: AnalysisContext, release: UnfetchedRelease, block: WrittenBlock): Subject[] {
  const { kind, name, namespace: predicted } = release.uncounted;
  const [resources, { origin }] = [markPartlyUnknown(block.resources), block.resources];
  const pod = readObject(new Field(new DecodeNotes(origin.document), BARE_POD), { group: '', kind: 'Pod' }, []);
  const podSets = (pod as Workload).podSets.map(({ spec, ...podSet }) => ({
    ...podSet,
    name: block.path.join('.'),
    spec: spec && {
      ...spec,
      partlyUnknown: true,
      containers: spec.containers.map((container) => ({ ...container, origin, resources })),
    },
  }));
  const value = getWrittenValues(context, release).namespace ?? release.values.namespace ?? predicted;
  const namespace = value === undefined ? undefined : { value, origin, unknown: false };
  const workload = { ...(pod as Workload), kind, name, namespace, origin, podSets };
  return release.bindings
    .flatMap((binding) => context.capacity.predictUnindexed(createTargetObject(workload, binding, 0, false)))
    .map((subject) => ({ ...subject, prediction: subject.prediction.uninjected ?? subject.prediction }));
}

/** Moves each edit to where its amount is written or, if other releases share that place, to the release's own block. */
function placeFix(context: AnalysisContext, release: UnfetchedRelease, block: WrittenBlock, fix: Fix): Fix | undefined {
  const edits = fix.edits.flatMap((edit): Edit[] => {
    const side = SIDES.find((candidate) => candidate === edit.path.at(-2));
    const written = side && block.resources[side].get(String(edit.path.at(-1)))?.origin;
    const [top] = block.places;
    const isOverridable = written && block.places.some(({ document }) => document === written.document);
    const candidates = [written ?? [], top && isOverridable ? childOrigin(top, ...edit.path.slice(-2)) : []].flat();
    const place = candidates.find((origin) => isOwnPlace(context, release, origin));
    return place ? [{ ...edit, ...place }] : [];
  });
  return edits.length === fix.edits.length ? { ...fix, edits } : undefined;
}

/** Whether an edit reaches no other release, and replaces no variable. An edit of rendered output is placed later. */
function isOwnPlace(context: AnalysisContext, release: UnfetchedRelease, origin: Origin): boolean {
  const { document } = origin;
  const node = findNode(origin);
  if (node?.kind === 'scalar' && node.placeholder) return false;
  const readsDocument = (other: UnfetchedRelease): boolean =>
    getWrittenValues(context, other).blocks.some(({ resources, places }) =>
      [resources.origin, ...places].some((place) => place.document === document),
    );
  const isOtherUser = (other: UnfetchedRelease): boolean =>
    other.uncounted !== release.uncounted && readsDocument(other);
  const renders = document.render ? [] : context.workspace.layout.listRendersWithSource(document.file);
  return (
    !listReleasesReading(context, document.render ?? document.file).some(isOtherUser) &&
    renders.every((renderable) => renderable === release.uncounted.renderable)
  );
}
