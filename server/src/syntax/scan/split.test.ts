import { expect, test } from 'vitest';
import { splitDocuments } from './split';

const split = (text) => [...splitDocuments(text)].map(({ start, end }) => text.slice(start, end));

test('splits at markers, and leaves out a byte order mark', () => {
  expect(split('\uFEFFa: 1\r\n--- # two\r\nb: 2')).toEqual(['a: 1\r\n', '--- # two\r\nb: 2']);
});

test('splits a stream of JSON objects', () => {
  expect(split('{"a": 1}\n{"b": 2}\n')).toEqual(['{"a": 1}\n', '{"b": 2}\n']);
});

test('does not take a template for JSON', () => {
  expect(split('{{- if .Values.on }}\n{{- end }}\na: 1\n')).toHaveLength(1);
});
