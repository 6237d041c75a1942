import { getFolder } from '../../base/paths';
import { isKeyValueFile } from '../../manifest/openshift';
import type { FileRole } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { getScalarText } from '../../syntax/tree';
import { createRenderId, NO_PATHS, type Discovery, type DiscoveryInputs, type Renderable } from '../renderer';
import { findNode } from '../trace';
import { listDeclaredParameters, listReferences, listTemplates, type Processing } from './template';

/** What planning must know about the Templates in one file. */
export interface TemplateSummary {
  /** The Templates' own names. */
  readonly names: readonly string[];
  readonly parameters: readonly string[];
  /** The kind and the name, as written, of each workload, autoscaler, claim and policy. */
  readonly objects: readonly string[];
  /** The defaults of the parameters that `objects` refer to. */
  readonly defaults: Readonly<Record<string, string | undefined>>;
}

export function summarizeTemplates(source: SourceFile): TemplateSummary | undefined {
  const templates = listTemplates(source);
  if (templates.length === 0) return undefined;
  const declared = templates.flatMap(listDeclaredParameters);
  const objects = [...new Set(templates.map(({ document }) => document))]
    .flatMap(({ parts }) => parts.filter(({ type, origin }) => type !== 'other' && origin.path.includes('objects')))
    .map(({ kind, origin }) => `${kind} ${getScalarText(findNode(origin), ['metadata', 'name']) ?? ''}`);
  const inNames = new Set(objects.flatMap(listReferences));
  return {
    names: templates.flatMap(({ node }) => getScalarText(node, ['metadata', 'name']) ?? []),
    parameters: declared.map(({ name }) => name),
    objects,
    defaults: Object.fromEntries(declared.flatMap(({ name, value }) => (inNames.has(name) ? [[name, value]] : []))),
  };
}

/** The files of a workspace that hold Templates. The plan decides with which parameter files each is processed. */
export class TemplateFiles implements Discovery {
  readonly renderables = [];
  readonly summaries: ReadonlyMap<string, TemplateSummary>;

  constructor(readonly inputs: DiscoveryInputs) {
    this.summaries = inputs.summaries as ReadonlyMap<string, TemplateSummary>;
  }

  /** Returns the render of a file's Templates with some parameter files. */
  process(file: string, settings: Processing): Renderable<Processing> {
    const { parameterFiles } = settings;
    return {
      id: createRenderId(file, 'template', ...parameterFiles.slice(-1)),
      renderer: this.inputs.renderer,
      settings,
      folder: getFolder(file),
      file,
      sources: { files: [file, ...parameterFiles], folders: [] },
      data: NO_PATHS,
      ownFiles: parameterFiles,
      configured: undefined,
      deployment: undefined,
      keepsNamespaces: false,
    };
  }

  guessRole(path: string): FileRole | undefined {
    return isKeyValueFile(path) ? 'parameters' : undefined;
  }

  // A Template is an ordinary manifest, which owns no folder and names no other file.
  getRole = (): undefined => undefined;
  isSource = (): boolean => false;
  ownsFolder = (): boolean => false;
  listFoldersReading = (): string[] => [];
  listNamedInputs = (): undefined => undefined;
}
