// What operators and injectors mean for findings, so that no rule has to see to it.
import type { Subject } from '../capacity/predictions';
import { sidecarNameOf, type Injector } from '../kubernetes/estimates/injector';
import { SIDES } from '../kubernetes/objects/amount';
import { operatorOf } from '../kubernetes/objects/objects';
import { childOf, isSameOrigin, isWithin } from '../kubernetes/objects/origin';
import { distinctContainersOf, type Requirements } from '../kubernetes/objects/pod';
import { certainPartOf, isEstimate, type Prediction } from '../kubernetes/predict';
import { formatQuantity, isWhole, quantityOf } from '../kubernetes/quantity';
import { listed } from '../kubernetes/units';
import { set, type Edit, type Fix } from './fix';
import type { Finding, Place } from './rule';

const HOLDS_ANYWAY = 'The finding holds without that too.';

/** As a sentence. Undefined for a prediction that is no estimate. */
export function assumptionOf({ injectors, admission, object }: Prediction): string | undefined {
  const nameOf = ({ name, version }: Pick<Injector, 'name' | 'version'>): string =>
    `${name} ${version ?? 'in the config'}`;
  const operator = operatorOf(object);
  const tools = [
    ...(operator && !injectors.some(({ name }) => name === operator.name) ? [nameOf(operator)] : []),
    ...injectors.map((injector) => {
      const own = admission?.pod.containers.findLast(({ name }) =>
        injector.containers.some((one) => one.name === name),
      );
      return `${nameOf(injector)} (injecting ${own?.name ?? sidecarNameOf(injector)})`;
    }),
  ];
  return tools.length > 0 ? `This is an estimate, from the defaults of ${listed(tools)}.` : undefined;
}

export function certainSubjectOf(subject: Subject): Subject {
  const prediction = certainPartOf(subject.prediction);
  return prediction === subject.prediction ? subject : { ...subject, prediction };
}

/** A finding that rests on an estimate says so, and is an error only if `check` finds it without the estimate too. */
export function allowingForEstimate(
  subject: Subject,
  check: (subject: Subject) => Iterable<Finding>,
): Iterable<Finding> {
  if (!isEstimate(subject.prediction)) return check(subject);
  const findings = [...check(subject)];
  const anyway = findings.length > 0 ? [...check(certainSubjectOf(subject))] : [];
  return findings.map((finding) => {
    const alike = anyway.filter(({ key }) => key === finding.key);
    const same = alike.find(({ origin }) => isSameOrigin(origin, finding.origin));
    if (same?.message === finding.message && !same.latent) return same;
    // An object has one such finding, whose place moves with its figures.
    const twin = same ?? (finding.latent === undefined ? undefined : alike[0]);
    const uncertain = !twin || twin.uncertain === true;
    const doubt = [finding.doubt, assumptionOf(subject.prediction), !uncertain && HOLDS_ANYWAY]
      .filter(Boolean)
      .join(' ');
    const latent = finding.latent === true && twin?.latent !== false;
    return { ...finding, causes: causesOf(subject, finding), doubt, uncertain, latent };
  });
}

/** A finding about a sidecar that nothing sizes belongs where its annotations would go. */
function causesOf({ prediction: { admission } }: Subject, { origin, causes = [] }: Finding): readonly Place[] {
  const annotations = admission?.pod.metadata.annotationsOrigin;
  const isOfSidecar = admission?.pod.containers.some((one) => one.addedBy?.isInjected && one.origin === origin);
  return annotations && isOfSidecar && !isWithin(origin, annotations) ? [{ origin: annotations, onKey: true }] : causes;
}

/** A fix as it must be written for the tool that makes the pod. None where a value cannot be set from the manifest. */
export function forItsTools({ prediction }: Subject, fix: Fix): Fix[] {
  if (!isEstimate(prediction) || !prediction.admission) return [fix];
  const containers = distinctContainersOf(prediction.admission.pod).filter(({ resources }) =>
    fix.edits.some((edit) => isWithin(edit, resources.origin)),
  );
  const edited = containers.map(({ resources }) => resources);
  const names = containers.flatMap(({ name, resources }) => {
    const field = resources.fields?.get('name');
    return field ? [set(field, name)] : [];
  });
  const edits = [...edited.flatMap((block) => keepingDefaults(block, fix.edits)), ...fix.edits].map((edit) => {
    const block = edited.find(({ origin }) => isWithin(edit, origin));
    return block && edit.kind === 'set' ? placed(block, edit) : edit;
  });
  return edits.every((edit) => edit !== undefined) ? [{ ...fix, edits: [...names, ...edits] }] : [];
}

/** Where one written value would drop the other defaults, those are written too. */
function keepingDefaults({ dropsDefaults, origin, ...values }: Requirements, edits: readonly Edit[]): Edit[] {
  return (dropsDefaults ? SIDES : [])
    .flatMap((side) =>
      [...values[side]].flatMap(([resource, { via, text }]) =>
        via === 'tool' ? [set(childOf(origin, side, resource), text)] : [],
      ),
    )
    .filter((kept) => !edits.some((edit) => isSameOrigin(edit, kept)));
}

function placed({ fields }: Requirements, edit: Edit & { kind: 'set' }): Edit | undefined {
  const field = fields ? fields.get(edit.path.slice(-2).join('.')) : edit;
  // A custom resource takes 500m, and not 0.5.
  const quantity = quantityOf(String(edit.value));
  const value = quantity && !isWhole(quantity) ? formatQuantity(quantity) : edit.value;
  return field && { ...edit, ...set({ document: field.document, path: field.path }, value) };
}
