import type { Forecast } from '../capacity/predictions';
import type { Sums } from '../capacity/totals-index';
import type { Origin } from '../kubernetes/objects/origin';
import type { Prediction } from '../kubernetes/predict';
import type { Manifest, Value } from '../manifest/manifest';
import type { Span } from '../syntax/tree';
import type { Setting } from '../targets/policy/effective-policy';
import type { Member } from '../targets/target-object';
import type { Fix, StartingValues } from './fix';

export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Level = Severity | 'off';

export interface Place {
  readonly origin: Origin;
  readonly onKey?: boolean | undefined;
  /** For text that is no field, such as a syntax error. */
  readonly span?: Span;
}

export interface RelatedInformation extends Place {
  readonly message: string;
}

export interface Finding extends RelatedInformation {
  /** Kubernetes may yet accept it, so it is no error. */
  readonly uncertain?: boolean;
  /** True, but not shown while the object is refused for another reason. */
  readonly latent?: boolean;
  readonly related?: readonly RelatedInformation[];
  /** The block that lacks a value. A render may take it from another file than the container, and the finding goes there. */
  readonly block?: Origin;
  /** What is left of a finding about missing values, once some, such as `requests.cpu`, are excused. */
  readonly excusing?: (values: readonly string[]) => Finding | undefined;
  readonly fixes?: (starting: StartingValues) => readonly Fix[];
}

export interface World {
  readonly forecast: Forecast;
  readonly sums: Sums;
}

/** One object in one target, and what Kubernetes will do with it. */
export interface Subject extends World {
  readonly member: Member;
  readonly setting: Setting;
  readonly prediction: Prediction;
}

export interface Rule {
  readonly id: string;
  readonly severity: Level;
  readonly summary: string;
  readonly reason: string;
  /** A file that has the finding, and the same file without it. */
  readonly example?: { readonly bad: string; readonly good: string };
  readonly document?: (manifest: Manifest) => Iterable<Finding>;
  readonly value?: (value: Value, manifest: Manifest) => Finding | undefined;
  /** Depends on the prediction only, and is cached with it. */
  readonly alone?: (subject: Subject) => Iterable<Finding>;
  /** Depends on other objects too, and runs after every change. */
  readonly together?: (subject: Subject) => Iterable<Finding>;
}

export function subjectOf(member: Member, { forecast, sums }: World): Subject {
  return { member, forecast, sums, setting: forecast.settingOf(member), prediction: forecast.predictionOf(member) };
}
