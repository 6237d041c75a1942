// The questions of a dialog that the terminal and the editor both present, each in its own way.

export interface PickOption {
  readonly label: string;
  readonly description?: string | undefined;
  /** The heading under which the option is listed. Options with the same heading are next to each other. */
  readonly heading?: string | undefined;
}

/** The first option is the default. */
export interface PickQuestion {
  readonly prompt: string;
  readonly options: readonly PickOption[];
}

export interface TextQuestion {
  readonly prompt: string;
  /** The default answer. */
  readonly value?: string | undefined;
}

/** Each method returns undefined if the user cancels the whole dialog. */
export interface Questioner {
  /** Returns the index of the chosen option. */
  pick(question: PickQuestion): Promise<number | undefined>;
  askText(question: TextQuestion): Promise<string | undefined>;
}
