// What operators and injectors mean for findings, so that no rule has to see to it.
import type { Subject } from '../capacity/predictions';
import { sidecarNameOf, type Injector } from '../kubernetes/estimates/injector';
import { operatorOf } from '../kubernetes/objects/objects';
import { isSameOrigin, isWithin } from '../kubernetes/objects/origin';
import { certainPartOf, isEstimate, type Prediction } from '../kubernetes/predict';
import { listed } from '../kubernetes/units';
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
