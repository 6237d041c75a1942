// Rules edit a container's block. Where an operator or an injector makes that block, the manifest must say it their way.
import type { Subject } from '../capacity/predictions';
import { SIDES } from '../kubernetes/objects/amount';
import { childOf, isSameOrigin, isWithin } from '../kubernetes/objects/origin';
import { distinctContainersOf, type Requirements } from '../kubernetes/objects/pod';
import { isEstimate } from '../kubernetes/predict';
import { formatQuantity, isWhole, quantityOf } from '../kubernetes/quantity';
import { set, type Edit, type Fix } from './fix';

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
