// The names that a repository's template may use. None of them starts a program, reads a file or an environment
// variable, sends a request, or evaluates another template. Any other name is rejected, including those of newer Helmfiles.

const KEYWORDS = 'block break continue define else end false if nil range template true with';

const GO_FUNCTIONS = 'and eq ge gt html index js le len lt ne not or print printf println slice urlquery';

/** `include` runs only a template that is defined in text which has been checked. */
const HELMFILE_FUNCTIONS = 'fromYaml get getOrNil include required setValueAtPath sprigGet toYaml';

/** Sprig, without `env`, `expandenv` and `getHostByName`. */
const SPRIG_FUNCTIONS = `
  abbrev abbrevboth add add1 add1f addf adler32sum ago all any append atoi b32dec b32enc b64dec b64enc base bcrypt biggest
  buildCustomCert camelcase cat ceil chunk clean coalesce compact concat contains date dateInZone dateModify date_in_zone
  date_modify decryptAES deepCopy deepEqual default derivePassword dict dig dir div divf duration durationRound empty
  encryptAES ext fail first float64 floor fromJson genCA genCAWithKey genPrivateKey genSelfSignedCert
  genSelfSignedCertWithKey genSignedCert genSignedCertWithKey has hasKey hasPrefix hasSuffix htmlDate htmlDateInZone
  htpasswd indent initial initials int int64 isAbs join kebabcase keys kindIs kindOf last list lower max maxf merge
  mergeOverwrite min minf mod mul mulf mustAppend mustChunk mustCompact mustDateModify mustDeepCopy mustFirst mustFromJson
  mustHas mustInitial mustLast mustMerge mustMergeOverwrite mustPrepend mustPush mustRegexFind mustRegexFindAll
  mustRegexMatch mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit mustRest mustReverse mustSlice mustToDate
  mustToJson mustToPrettyJson mustToRawJson mustUniq mustWithout must_date_modify nindent nospace now omit osBase osClean
  osDir osExt osIsAbs pick pluck plural prepend push quote randAlpha randAlphaNum randAscii randBytes randInt randNumeric
  regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll regexReplaceAllLiteral regexSplit repeat replace rest
  reverse round semver semverCompare seq set sha1sum sha256sum sha512sum shuffle snakecase sortAlpha split splitList splitn
  squote sub subf substr swapcase ternary title toDate toDecimal toJson toPrettyJson toRawJson toString toStrings trim
  trimAll trimPrefix trimSuffix trimall trunc tuple typeIs typeIsLike typeOf uniq unixEpoch unset until untilStep untitle
  upper urlJoin urlParse uuidv4 values without wrap wrapWith`;

export const SAFE_NAMES: ReadonlySet<string> = new Set(
  [KEYWORDS, GO_FUNCTIONS, HELMFILE_FUNCTIONS, SPRIG_FUNCTIONS].flatMap((names) => names.trim().split(/\s+/)),
);

/** Matches a template that may change a map in place. */
export const CHANGES_A_MAP = /\b(?:set|unset|setValueAtPath|(?:mustM|m)erge(?:Overwrite)?)\s+[$.(]/;
