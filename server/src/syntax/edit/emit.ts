import { Document, isMap, visit } from 'yaml';

/**
 * Serialises data for a file that the product writes whole. Strings that kubectl would read as another type are quoted.
 * A map nested in `flowDepth` other maps is written on one line.
 */
export function toYaml(value: unknown, flowDepth = Infinity): string {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Map(_, map, ancestors) {
      if (ancestors.filter(isMap).length >= flowDepth) map.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}
