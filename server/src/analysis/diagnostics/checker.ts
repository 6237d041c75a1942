import { getOrCreate } from '../../base/collections';
import { isSameOrigin, isWithin } from '../../kubernetes/objects/origin';
import type { Prediction } from '../../kubernetes/predict';
import type { Manifest } from '../../manifest/manifest';
import { withDoubt } from '../../rules/doubts';
import { nameOrigin } from '../../rules/places';
import { RULES } from '../../rules/registry';
import { subjectOf, type Finding, type Place, type Rule, type Subject, type World } from '../../rules/rule';
import type { Member } from '../../targets/target-object';

/** A finding, before it has a place in a file or a severity. */
export interface Found {
  readonly rule: Rule;
  readonly finding: Finding;
  readonly manifest: Manifest;
  readonly member?: Member;
}

/** Runs the rules and remembers what they found. A rule that throws spares the others. */
export class Checker {
  private readonly byManifest = new WeakMap<Manifest, Found[]>();
  private readonly byPrediction = new WeakMap<Prediction, Found[]>();
  private readonly aloneRules: readonly Rule[];
  private readonly togetherRules: readonly Rule[];

  constructor(
    private readonly world: World,
    private readonly onFailure: (where: string, error: unknown) => void,
    private readonly rules: readonly Rule[] = RULES,
  ) {
    this.aloneRules = rules.filter(({ alone }) => alone);
    this.togetherRules = rules.filter(({ together }) => together);
  }

  /** What is wrong with the text of a document, whatever it is applied with. */
  ofText(manifest: Manifest): readonly Found[] {
    return getOrCreate(this.byManifest, manifest, () => {
      const found: Found[] = [];
      for (const rule of this.rules) {
        try {
          for (const finding of rule.document?.(manifest) ?? []) found.push({ rule, finding, manifest });
          for (const value of rule.value ? manifest.values : []) {
            const finding = rule.value?.(value, manifest);
            if (finding) found.push({ rule, finding, manifest });
          }
        } catch (error) {
          this.onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
        }
      }
      return found;
    });
  }

  ofMember(member: Member, manifest: Manifest): readonly Found[] {
    if (member.broken) return [];
    try {
      const subject = subjectOf(member, this.world);
      const alone = getOrCreate(this.byPrediction, subject.prediction, () =>
        this.run(this.aloneRules, 'alone', subject, manifest),
      );
      const { quotas, cluster, snapshot } = subject.setting;
      const hasCompany =
        quotas.length + cluster.nodes.length > 0 || snapshot !== undefined || member.object.type === 'autoscaler';
      return hasCompany ? [...alone, ...this.run(this.togetherRules, 'together', subject, manifest)] : alone;
    } catch (error) {
      this.onFailure(`Predicting ${member.file}`, error);
      return [];
    }
  }

  private run(rules: readonly Rule[], phase: 'alone' | 'together', subject: Subject, manifest: Manifest): Found[] {
    const { member } = subject;
    const found: Found[] = [];
    for (const rule of rules) {
      try {
        for (const finding of rule[phase]?.(subject) ?? [])
          found.push({ rule, finding: onOwnObject(allowingForNull(finding), member), manifest, member });
      } catch (error) {
        this.onFailure(`Rule ${rule.id} on ${member.file}`, error);
      }
    }
    return found;
  }
}

/** `kubectl create` reads an empty quantity as 0, but `kubectl apply` drops it, so a refusal that rests on one is not certain. */
function allowingForNull(finding: Finding): Finding {
  const isNull = ({ origin }: Place): boolean =>
    (origin.document as Partial<Manifest>).values?.some(
      ({ form, amount }) => form === 'null' && isSameOrigin(amount.origin, origin),
    ) === true;
  const restsOnNull =
    !finding.uncertain && !finding.onKey && finding.related?.length && [finding, ...finding.related].some(isNull);
  return restsOnNull
    ? withDoubt(finding, 'That holds where an empty value is read as 0; kubectl apply drops it instead.')
    : finding;
}

/** A Rollout that borrows its pod template is told about it on its own name. */
function onOwnObject(finding: Finding, { object }: Member): Finding {
  const { origin, onKey, related = [] } = finding;
  if (isWithin(origin, object.origin)) return finding;
  return {
    ...finding,
    origin: nameOrigin(object),
    onKey: false,
    related: [{ origin, onKey, message: 'In this pod template.' }, ...related],
  };
}
