import { Document, isMap, visit } from 'yaml';

/**
 * For files that the product writes whole. Strings that kubectl would read as something else are quoted.
 * A map inside `flowDepth` others is written on one line.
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
