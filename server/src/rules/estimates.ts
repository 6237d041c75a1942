// Adapts findings and fixes to estimates: predictions that assume the defaults of an operator or a sidecar injector.
import type { Subject } from '../capacity/predictions';
import { getSidecarName, type Injector } from '../kubernetes/estimates/injectors';
import { SIDES } from '../kubernetes/objects/amount';
import { getOperator } from '../kubernetes/objects/objects';
import { childOrigin, isSameOrigin, isWithin } from '../kubernetes/objects/origin';
import { getDistinctContainers, type Requirements } from '../kubernetes/objects/pod';
import { isEstimate, stripEstimates, type Prediction } from '../kubernetes/predict';
import { formatQuantity, isWhole, tryParseQuantity } from '../kubernetes/quantity';
import { set, type Edit, type Fix } from './fix';
import type { Finding, FindingPlace } from './rule';

/** Returns a sentence for each tool whose defaults a prediction assumes. */
export function listEstimateAssumptions({ injectors, admission, object }: Prediction): string[] {
  const describe = ({ name, version }: Pick<Injector, 'name' | 'version'>, action: string): string =>
    `Assumes that ${name} ${action}, ${version ? `with the defaults of version ${version}` : 'as .kube-headroom.yaml describes'}.`;
  const operator = getOperator(object);
  return [
    ...(operator && !injectors.some(({ name }) => name === operator.name)
      ? [describe(operator, 'creates the pods')]
      : []),
    ...injectors.map((injector) => {
      const sidecar = admission?.pod.containers.findLast(({ name }) =>
        injector.containers.some((injected) => injected.name === name),
      );
      return describe(injector, `injects ${sidecar?.name ?? getSidecarName(injector)}`);
    }),
  ];
}

export function withoutEstimates(subject: Subject): Subject {
  const prediction = stripEstimates(subject.prediction);
  return prediction === subject.prediction ? subject : { ...subject, prediction };
}

/** Runs a check, and marks the findings that rely on an estimate. A finding stays certain only if it holds without. */
export function checkWithEstimates(
  subject: Subject,
  check: (subject: Subject) => Iterable<Finding>,
): Iterable<Finding> {
  if (!isEstimate(subject.prediction)) return check(subject);
  const findings = [...check(subject)];
  const certainFindings = findings.length > 0 ? [...check(withoutEstimates(subject))] : [];
  return findings.map((finding) => {
    const sameKeyFindings = certainFindings.filter(({ key }) => key === finding.key);
    const sameFieldFinding = sameKeyFindings.find(({ origin }) => isSameOrigin(origin, finding.origin));
    if (sameFieldFinding?.message === finding.message && !sameFieldFinding.isHidden) return sameFieldFinding;
    // A finding that sets `isHidden` is the only one of its object, and its field may change with its figures.
    const counterpart = sameFieldFinding ?? (finding.isHidden === undefined ? undefined : sameKeyFindings[0]);
    const uncertain = !counterpart || counterpart.uncertain === true;
    const assumptions = [
      ...(finding.assumptions ?? []),
      ...(uncertain ? listEstimateAssumptions(subject.prediction) : []),
    ];
    const isHidden = finding.isHidden === true && counterpart?.isHidden !== false;
    return { ...finding, causes: listCauses(subject, finding), assumptions, uncertain, isHidden };
  });
}

/** Points a finding about an injected sidecar without sizes at the annotations that would size it. */
function listCauses({ prediction: { admission } }: Subject, { origin, causes = [] }: Finding): readonly FindingPlace[] {
  const annotations = admission?.pod.metadata.annotationsOrigin;
  const isOfSidecar = admission?.pod.containers.some(
    (container) => container.addedBy?.isInjected && container.origin === origin,
  );
  return annotations && isOfSidecar && !isWithin(origin, annotations) ? [{ origin: annotations, onKey: true }] : causes;
}

/** Rewrites a fix in the fields of the pod's operator or injector. Drops it if the manifest cannot set a value. */
export function adaptToTools({ prediction }: Subject, fix: Fix): Fix[] {
  if (!isEstimate(prediction) || !prediction.admission) return [fix];
  const containers = getDistinctContainers(prediction.admission.pod).filter(({ resources }) =>
    fix.edits.some((edit) => isWithin(edit, resources.origin)),
  );
  const edited = containers.map(({ resources }) => resources);
  const nameEdits = containers.flatMap(({ name, resources }) => {
    const field = resources.fields?.get('name');
    return field ? [set(field, name)] : [];
  });
  const edits = [...edited.flatMap((block) => keepDefaults(block, fix.edits)), ...fix.edits].map((edit) => {
    const block = edited.find(({ origin }) => isWithin(edit, origin));
    return block && edit.kind === 'set' ? moveToToolField(block, edit) : edit;
  });
  return edits.every((edit) => edit !== undefined) ? [{ ...fix, edits: [...nameEdits, ...edits] }] : [];
}

/** Returns edits that write the tool's other defaults, if the tool drops them once any value is written. */
function keepDefaults({ dropsDefaults, origin, ...values }: Requirements, edits: readonly Edit[]): Edit[] {
  return (dropsDefaults ? SIDES : [])
    .flatMap((side) =>
      [...values[side]].flatMap(([resource, { via, text }]) =>
        via === 'tool' ? [set(childOrigin(origin, side, resource), text)] : [],
      ),
    )
    .filter((kept) => !edits.some((edit) => isSameOrigin(edit, kept)));
}

function moveToToolField({ fields }: Requirements, edit: Edit & { kind: 'set' }): Edit | undefined {
  const field = fields ? fields.get(edit.path.slice(-2).join('.')) : edit;
  // A custom resource accepts 500m, but not 0.5.
  const quantity = tryParseQuantity(String(edit.value));
  const value = quantity && !isWhole(quantity) ? formatQuantity(quantity) : edit.value;
  return field && { ...edit, ...set({ document: field.document, path: field.path }, value) };
}
