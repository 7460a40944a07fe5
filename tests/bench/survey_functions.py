"""The survey's cases for expressions: a few of each family of functions, in a map that gives one column."""

import re
from xml.sax.saxutils import quoteattr

from survey_data import COLUMNS
from survey_model import Case, flow, tmap

COLUMN = re.compile(rf"(?<![\w.\"])((?:{'|'.join(COLUMNS)})(?:_\d)?)(?![\w(\"])")


def text(name: str, java: str, sql: str | None = None, gives: str = "String") -> Case:
    """The table has the columns that the Java names."""
    names = " ".join(dict.fromkeys(COLUMN.findall(java)))
    steps = f'<map><output name="out"><column name="v" value={quoteattr(java)}/></output></map>'
    in_talend = tmap(f"v:{gives}=" + COLUMN.sub(r"main.\1", java))
    return flow(f"f-{name}", names, steps, [in_talend], sql and f"select {sql} from t")


def whole(name: str, java: str, sql: str | None = None) -> Case:
    return text(name, f"(long) ({java})", sql, "long")


def truth(name: str, java: str, sql: str | None = None) -> Case:
    return text(name, java, sql, "boolean")


def real(name: str, java: str, sql: str | None = None) -> Case:
    return text(name, java, sql, "double")


def decimal(name: str, java: str, sql: str | None = None) -> Case:
    return text(name, java, sql, "BigDecimal")


STAMP = '"yyyy-MM-dd HH:mm"'
IN_SQL = "'%Y-%m-%d %H:%M'"
DAY = "strptime(day, '%d.%m.%Y')"
LOCAL = 'LocalDate.parse(day, DateTimeFormatter.ofPattern("dd.MM.yyyy"))'

STRINGS = [
    whole("length", "note.length()", "length(note)"),
    text("substring", "town.substring(1, 4)", "town[2:4]"),
    text("concat", 'kind + "/" + id + "/" + town', "kind || '/' || id || '/' || town"),
    whole("index-of", 'note.indexOf("cargo")', "instr(note, 'cargo') - 1"),
    whole("last-index-of", 'note.lastIndexOf(" ")'),
    truth("contains", 'note.contains("tide of")', "contains(note, 'tide of')"),
    text("replace", 'note.replace(" ", "_")', "replace(note, ' ', '_')"),
    text("upper", "note.toUpperCase()", "upper(note)"),
    text("lower", "town.toLowerCase()", "lower(town)"),
    truth("any-case", "town.equalsIgnoreCase(town_2)", "lower(town) = lower(town_2)"),
    truth("compare", "code.compareTo(other) < 0", "code < other"),
    whole("hash-code", "note.hashCode()"),
    text("trim", '(" " + town + "  ").trim()', "trim(' ' || town || '  ')"),
    truth("character", "Character.isUpperCase(town.charAt(0))"),
    text("normalize", "Normalizer.normalize(note, Normalizer.Form.NFC)", "nfc_normalize(note)"),
    text("strip-accents", r'Normalizer.normalize(town, Normalizer.Form.NFD).replaceAll("\\p{M}", "")', "strip_accents(town)"),
    text("builder", "new StringBuilder(town).reverse().toString()", "reverse(town)"),
    text("format", 'String.format("%s-%012d", kind, id)', "printf('%s-%012d', kind, id)"),
    text("format-double", 'String.format("%.2f", x)', "printf('%.2f', x)"),
    text("pad", 'StringHandling.LPAD(town, 40, "*")', "lpad(town, 40, '*')"),
    text("left", "StringHandling.LEFT(note, 12)", "left(note, 12)"),
    text("remove-accents", "TalendString.removeAccents(note)"),
    text("escape-xml", "TalendString.replaceSpecialCharForXML(note)"),
    text("capitalize", "StringUtils.capitalize(kind)", "upper(kind[1]) || kind[2:]"),
    whole("distance", "StringUtils.getLevenshteinDistance(code, other)", "levenshtein(code, other)"),
]  # fmt: skip

PATTERNS = [
    truth("matches", r'leg.matches("\\d+,\\S+,(tug|barge)")', r"regexp_full_match(leg, '\d+,\S+,(tug|barge)')"),
    text("replace-all", 'note.replaceAll("[^a-z]", "")', "regexp_replace(note, '[^a-z]', '', 'g')"),
    text("replace-spaces", r'note.replaceAll("\\s+", "-")', r"regexp_replace(note, '\s+', '-', 'g')"),
    text("split", 'leg.split(",")[1]', "split_part(leg, ',', 2)"),
    whole("split-all", r'note.split("\\s+").length', r"len(regexp_split_to_array(note, '\s+'))"),
    truth("find", 'Pattern.compile("c.rgo (of|the)").matcher(note).find()', "regexp_matches(note, 'c.rgo (of|the)')"),
    whole("tokenizer", 'new StringTokenizer(tags, ",").countTokens()', "len(split(tags, ','))"),
]  # fmt: skip

BYTES = [
    text("md5", "DigestUtils.md5Hex(code)", "md5(code)"),
    text("sha256", "DigestUtils.sha256Hex(note)", "sha256(note)"),
    text("digest", 'DatatypeConverter.printHexBinary(MessageDigest.getInstance("SHA-1").digest(code.getBytes()))', "upper(sha1(code))"),
    text("base64", "Base64.getEncoder().encodeToString(note.getBytes())", "base64(encode(note))"),
    text("url", 'URLEncoder.encode(tags, "UTF-8")', "url_encode(tags)"),
    text("charset", 'new String(code.getBytes("ISO-8859-1"), "ISO-8859-1")'),
    whole("crc", "Crc.crc32(note.getBytes())"),
    text("uuid", "UUID.nameUUIDFromBytes(code.getBytes()).toString()"),
]  # fmt: skip

NUMBERS = [
    whole("arithmetic", "id / 7 + run % 13 * (n == null ? 0 : n)", "id // 7 + run % 13 * coalesce(n, 0)"),
    whole("parse-long", "Long.parseLong(digits)", "digits::bigint"),
    real("parse-double", "Double.parseDouble(digits)", "digits::double"),
    text("to-text", "String.valueOf(id)", "id::varchar"),
    text("hex", "Long.toHexString(id)", "lower(hex(id))"),
    whole("round", "Math.round(x * 100)", "round(x * 100)::bigint"),
    real("math", "Math.pow(x, 0.3) + Math.log(x)", "pow(x, 0.3) + ln(x)"),
    decimal("decimal-product", "amount.multiply(amount_2).add(amount)", "amount::decimal(30,3) * amount_2 + amount"),
    decimal("decimal-round", "amount.setScale(1, RoundingMode.HALF_UP)", "round(amount, 1)"),
    decimal("decimal-divide", "amount.divide(amount_2, 6, RoundingMode.HALF_EVEN)"),
    decimal("decimal-context", "amount.divide(amount_2, MathContext.DECIMAL128)"),
    decimal("decimal-of-text", "new BigDecimal(digits).movePointLeft(2)", "digits::decimal(18,0) * 0.01"),
    decimal("decimal-of-double", "BigDecimal.valueOf(rate).setScale(2)", "rate::decimal(18,2)"),
    text("decimal-text", "amount.stripTrailingZeros().toPlainString()"),
    text("big-integer", "new BigInteger(digits).pow(3).toString()", "digits::hugeint * digits::hugeint * digits::hugeint"),
    text("number-format", 'new DecimalFormat("#,##0.000").format(amount)', "format('{:,.3f}', amount::double)"),
    text("implied-point", 'Numeric.convertString2BigDecimal("9V99", digits).toString()'),
    whole("sequence", 'Numeric.sequence("s", 1, 1) + run', "row_number() over () + run"),
    whole("sequence-by-key", "Numeric.sequence(town, 1, 1)"),
]  # fmt: skip

DATES = [
    text("format-date", f"TalendDate.formatDate({STAMP}, seen)", f"strftime(seen, {IN_SQL})"),
    text("month-names", 'new SimpleDateFormat("EEE dd MMM yyyy").format(seen)', "strftime(seen, '%a %d %b %Y')"),
    whole("parse-date", 'TalendDate.parseDate("dd.MM.yyyy", day).getTime()', f"epoch_ms({DAY})"),
    whole("simple-parse", 'new SimpleDateFormat("dd.MM.yyyy").parse(day).getTime()', f"epoch_ms({DAY})"),
    truth("is-date", 'TalendDate.isDate(day, "MM.dd.yyyy")', "try_strptime(day, '%m.%d.%Y') is not null"),
    whole("add-months", 'TalendDate.addDate(seen, 5, "MM").getTime()', "epoch_ms(seen + interval 5 month)"),
    whole("date-part", 'TalendDate.getPartOfDate("YEAR", seen)', "year(seen)"),
    whole("date-difference", 'TalendDate.diffDate(seen, seen_2, "dd")', "date_sub('day', seen_2, seen)"),
    whole("compare-days", 'TalendDate.compareDate(seen, seen_2, "yyyy-MM-dd")', "sign(seen::date - seen_2::date)"),
    whole("month-end", 'TalendDate.getLastDayOfMonth(seen).getTime()', "epoch_ms(last_day(seen) + seen::time)"),
    text("time-zone", f'TalendDate.formatDateInTimeZone({STAMP}, seen, "Europe/Paris")'),
    text("local-date", f"{LOCAL}.plusMonths(1).toString()", f"({DAY} + interval 1 month)::date"),
    whole("days-between", f"ChronoUnit.DAYS.between(LocalDate.of(2000, 1, 1), {LOCAL})", f"{DAY}::date - date '2000-01-01'"),
]  # fmt: skip

OBJECTS = [
    truth("list", 'Arrays.asList("tug", "barge", "yacht").contains(kind)', "kind in ('tug', 'barge', 'yacht')"),
    whole("set", 'new HashSet<>(Arrays.asList(tags.split(","))).size()', "len(list_distinct(split(tags, ',')))"),
    text("stream", 'Arrays.stream(tags.split(",")).filter(s -> s.length() > 3).collect(Collectors.joining("+"))',
         "array_to_string(list_filter(split(tags, ','), s -> length(s) > 3), '+')"),
    text("optional", 'Optional.ofNullable(n).map(v -> "#" + v).orElse(kind)', "coalesce('#' || n, kind)"),
    text("json", 'new JSONObject(json).getJSONObject("leg").getString("b")', "json_extract_string(json, '$.leg.b')"),
    text("global", 'globalMap.get("absent") == null ? kind : "present"', "kind"),
    text("path", 'new File("/in/" + kind + "/" + code + ".csv").getName()', "parse_filename('/in/' || kind || '/' || code || '.csv')"),
]  # fmt: skip

CASES = [*STRINGS, *PATTERNS, *BYTES, *NUMBERS, *DATES, *OBJECTS]
