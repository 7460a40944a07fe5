#!/usr/bin/env python3
"""Holds the classes of the library against a real JDK."""

from side_by_side import compare, strings, values
from tap import run_tests

# Among them are leap days, ends of months and years, and the hours about both changes of the clocks in Paris.
MILLIS = values(
    "long",
    "0L 951782400000L 1709164800123L 1706741999999L 1735603200000L 1609459200000L 1711845000000L 1711848600000L "
    "1711762200000L 1729989000000L 1729992600000L -86400001L 4102444799000L",
)
LOCALES = values(
    "Locale",
    'Locale.US Locale.UK Locale.FRENCH Locale.FRANCE Locale.GERMANY Locale.ITALY Locale.forLanguageTag("es-ES") '
    'Locale.forLanguageTag("pt-BR") Locale.forLanguageTag("nl-NL")',
)

DATE_CASES = """
SimpleDateFormat f = new SimpleDateFormat($pattern); f.setLenient($flag); => f.parse($text)
new SimpleDateFormat($pattern).format(new Date($millis))
DateFormatSymbols s = new DateFormatSymbols($locale); => Arrays.toString(s.getMonths()) + Arrays.toString(s.getShortWeekdays())
SimpleDateFormat f = new SimpleDateFormat($pattern); => f.parse(f.format(new Date($millis)))
new SimpleDateFormat("EEE EEEE d MMM MMMM YYYY ww W G h a", $locale).format(new Date($millis))
DateFormat f = new SimpleDateFormat("EEEE d MMM yyyy", $locale); => f.parse(f.format($millis).toUpperCase())
DateFormat f = new SimpleDateFormat("yyyy-MM-dd HH:mm Z"); f.setTimeZone(TimeZone.getTimeZone($zone)); => f.format($millis)
DateFormat f = new SimpleDateFormat("yyyy-MM-dd HH:mm"); f.setTimeZone(TimeZone.getTimeZone($zone)); => f.parse("2024-07-01 12:00")
new SimpleDateFormat("yyyy-MM-dd HH:mm z").parse("2024-07-01 12:00 " + $label)
TimeZone.getTimeZone($zone).getOffset($millis)
TimeZone.getTimeZone("GMT+1").getID() + TimeZone.getDefault().getID() + TimeZone.getTimeZone("Nowhere").getID()
new Date(124, $n, $n2, 2, 30)
Date d = new Date($millis); => d + " " + d.getYear() + d.getMonth() + d.getDate() + d.getDay() + d.getHours() + d.getTimezoneOffset()
Calendar c = Calendar.getInstance($locale); c.setTimeInMillis($millis); => c.get($field) + " " + c.getWeekYear()
Calendar c = Calendar.getInstance(); c.setTimeInMillis($millis); c.add($added, $n); => c.getTime()
Calendar c = Calendar.getInstance(Locale.FRANCE); c.setTimeInMillis($millis); c.set($field, $n); => c.getTime()
Calendar c = Calendar.getInstance(); c.setTimeInMillis(1709164800123L); c.set($field, 2); c.set($field2, 1); => c.getTime()
Calendar c = Calendar.getInstance(); c.clear(); c.set(Calendar.YEAR, 2021); c.set($field, 3); c.set($field2, 2); => c.getTime()
Calendar c = Calendar.getInstance(); c.setTimeInMillis(1706702400000L); c.roll($rolled, $n); => c.getTime()
Calendar c = Calendar.getInstance(Locale.UK); c.setTimeInMillis($millis); => c.getActualMinimum($ranged) + " " + c.getActualMaximum($ranged)
Calendar c = new GregorianCalendar(2023, $n, 29); c.setLenient($flag); => c.getTime()
Calendar c = new GregorianCalendar(2023, 4, 5), d = (Calendar) c.clone(); d.add(Calendar.DATE, $n); => c.before(d) + " " + c.compareTo(d) + c.equals(d)
Calendar c = new GregorianCalendar(2023, $n, 5); => c.getDisplayName(Calendar.MONTH, Calendar.LONG, $locale)
Calendar c = Calendar.getInstance(); c.setTime(new Date($millis)); c.setTimeZone(TimeZone.getTimeZone($zone)); => c.get(Calendar.HOUR_OF_DAY)
"""
DATE_DOMAINS = {
    "millis": MILLIS,
    "locale": LOCALES,
    "flag": values("boolean", "true false"),
    "n": values("int", "-13 -1 0 1 2 31"),
    "field": values("int", "1 2 3 4 5 6 7 8 9 10 11 12 13 14"),
    "added": values("int", "1 2 3 5 7 10 11 12 13 14"),
    "rolled": values("int", "1 2 5 6 7 10 11 12"),
    "ranged": values("int", "2 3 4 5 6 7 8 10 11 12 14"),
    "zone": strings("UTC", "America/New_York", "Asia/Kolkata", "GMT+2", "GMT-03:30", "PST", "UTC+7", "Nowhere"),
    "label": strings("UTC", "gmt", "GMT+1:30", "GMT+1", "-0800", "+01:00", "CEST", "PST", "Pacific Daylight Time", "XYZ"),
    "pattern": strings(
        "dd-MM-yyyy", "dd-MM-yy", "d/M/y", "MM/dd/yyyy", "yyyyMMdd", "yyMMdd", "yyyy-MM-dd", "yyyy-mm-dd", "YYYY-MM-DD", "yyyy-MM-DD",
        "dd-MMM-yyyy", "EEE, d MMM yyyy", "yyyy-MM-dd HH:mm", "yyyy-MM-dd hh:mm", "yyyy-MM-dd hh:mm a", "yyyy-MM-dd kk:mm", "HH:mm:ss", "yyyyMMddHHmm",
        "yyyy-MM-dd'T'HH:mm:ss.SSS", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS", "yyyy-MM-dd'T'HH:mm:ssXXX", "yyyy-MM-dd'T'HH:mm:ssZ", "YYYY-ww", "yyyy-MM-W", "yyyy-MM-F-E",
    ),
    "text": strings(
        "31-02-2020", "29-02-2024", "1-2-20 x", "01-02-99", "0-0-2020", "1-13-2020", " 5- 6-2021", "5--6-2021", "3/4/5", "12/31/2024", "20240229", "2024229", "240230", "2024",
        "2024-03-05", "2024-3-5", "2024-13-45", "2024/03/05", "2021-53-7", "2024-02-2-Tue", "05-Mar-2024", "5-SEPTEMBER-2024", "05-Mrz-2024", "Tue, 5 Mar 2024", "Mon, 5 Mar 2024",
        "2024-03-31 02:30", "2024-10-27 02:30", "2024-03-05 12:00", "2024-03-05 24:00", "2024-03-05 12:15 am", "2024-03-05 13:15 PM", "25:61:61", "202403051015",
        "2024-03-05T10:15:30.5", "2024-03-05T10:15:30.123456", "2024-03-05T10:15:30Z", "2024-03-05T10:15:30+05:30", "2024-03-05T10:15:30-0800", "", "x",
    ),
}  # fmt: skip

TIME_CASES = """
Instant.ofEpochMilli($millis) + " " + Instant.ofEpochMilli($millis).atZone(ZoneId.of($zone)) + " " + new Timestamp($millis)
LocalDateTime t = LocalDateTime.ofInstant(new Date($millis).toInstant(), ZoneId.systemDefault()); => t + " " + t.toLocalDate() + " " + t.toLocalTime() + " " + t.getDayOfWeek() + t.getMonth() + t.getDayOfYear()
Instant.ofEpochMilli($millis).atZone(ZoneId.systemDefault()).plus($n, $unit)
Instant.ofEpochMilli($millis).atZone(ZoneId.of("Asia/Tokyo")).format(DateTimeFormatter.ofPattern($pattern))
Instant.ofEpochMilli($millis).atZone(ZoneId.of($zone)).format($iso)
ZoneId z = ZoneId.systemDefault(); => $unit.between(Instant.ofEpochMilli($millis).atZone(z), Instant.ofEpochMilli($millis2).atZone(z))
Duration d = Duration.between(Instant.ofEpochMilli($millis), Instant.ofEpochMilli($millis2)); => d + " " + d.toDays() + " " + d.toMinutes() + " " + d.getSeconds() + " " + d.toMillis()
Period p = Period.between(LocalDate.parse($day), LocalDate.parse($day2)); => p + " " + p.getYears() + p.getMonths() + p.getDays()
LocalDate.parse($day).plusMonths($n).minusDays($n).plusYears(1)
LocalDate d = LocalDate.parse($day); => d.lengthOfMonth() + " " + d.isLeapYear() + d.toEpochDay() + d.withMonth(2) + d.withYear(2023) + YearMonth.from(d).atEndOfMonth()
LocalDate.parse($day).withDayOfMonth($n)
LocalDate d = LocalDate.parse($day); => d.with(TemporalAdjusters.lastDayOfMonth()) + " " + d.with(TemporalAdjusters.firstDayOfMonth())
LocalDateTime t = LocalDate.parse($day).atTime(1, 2); => t.with(TemporalAdjusters.lastDayOfYear()) + " " + t.with(TemporalAdjusters.firstDayOfYear())
Date.from(LocalDate.parse($day).atStartOfDay(ZoneId.of($zone)).toInstant())
LocalDate.parse($day).isBefore(LocalDate.parse($day2)) + " " + LocalDate.parse($day).equals(LocalDate.parse($day2))
LocalDate.parse($day).getDayOfWeek() == DayOfWeek.THURSDAY
LocalDate.parse($day).getMonth().getDisplayName(TextStyle.FULL, Locale.FRENCH)
LocalDate.of(2023, $n, 29)
LocalDate.parse($text)
LocalDateTime.parse($text)
LocalTime.parse($text)
OffsetDateTime.parse($text)
ZonedDateTime.parse($text)
LocalDate.parse($text, DateTimeFormatter.ofPattern($pattern))
LocalDateTime.parse($text, DateTimeFormatter.ofPattern($pattern))
LocalDateTime.parse($clock).atZone(ZoneId.systemDefault())
LocalDateTime.parse($clock).truncatedTo(ChronoUnit.HOURS).toEpochSecond(ZoneOffset.ofHours(-3))
LocalTime.of(23, 30).plusMinutes(45 * $n)
Timestamp t = Timestamp.valueOf($clock.replace('T', ' ')); => t + " " + t.getTime() + " " + t.toLocalDateTime()
Date d = new java.sql.Date($millis), t = new Timestamp($millis); => d.getTime() + " " + t.getTime() + " " + new java.sql.Date($millis) + new Timestamp(0).before(t)
java.sql.Date.valueOf($day).toLocalDate() + new SimpleDateFormat(" d M HH").format(java.sql.Date.valueOf($day))
try { ZoneId.of("Nowhere"); } catch (DateTimeException e) { throw new Exception(); } => 0
"""
TIME_DOMAINS = {
    "millis": MILLIS,
    "n": values("int", "-13 0 1 2 31"),
    "unit": values("ChronoUnit", " ".join(f"ChronoUnit.{unit}" for unit in ["SECONDS", "HOURS", "DAYS", "WEEKS", "MONTHS", "YEARS"])),
    "iso": values("DateTimeFormatter", " ".join(f"DateTimeFormatter.ISO_{name}" for name in ["LOCAL_DATE", "LOCAL_DATE_TIME", "DATE", "DATE_TIME", "OFFSET_DATE_TIME", "INSTANT"])),
    "zone": strings("UTC", "Z", "America/New_York", "+05:30"),
    "day": strings("2024-01-31", "2024-02-29", "2023-03-01", "2020-12-31", "1999-05-15"),
    "clock": strings("2024-03-31T02:30:00", "2024-10-27T02:30:00", "2024-03-05T10:15:30.25"),
    "pattern": strings("dd/MM/yyyy", "d/M/yy", "uuuu-MM-dd HH:mm:ss", "yyyy-MM-dd HH:mm:ss.S", "dd MMM yyyy", "yyyy-MM-dd'T'HH:mm:ssXXX"),
    "text": strings(
        "2024-03-05", "2024/03/05", "2024-3-5", "2024-13-05", "05/03/2024", "5/3/2024", "5/3/99", "05 Mar 2024", "10:15", "10:15:30.5", "2024-03-05T10:15",
        "2024-03-05 10:15:30", "2024-03-05 10:15:30.5", "2024-03-05T10:15:30Z", "2024-03-05T23:15:30-05:00", "2024-03-05T10:15:30+01:00[Europe/Paris]", "",
    ),
}  # fmt: skip

NUMBER_CASES = """
new DecimalFormat($pattern).format($real)
new DecimalFormat($pattern).format($whole)
new DecimalFormat($pattern).format(new BigDecimal($decimal))
DecimalFormat f = new DecimalFormat("0.0#"); f.setRoundingMode(RoundingMode.HALF_UP); => f.format($real)
DecimalFormat f = new DecimalFormat("0.0#"); f.setRoundingMode(RoundingMode.FLOOR); => f.format(new BigDecimal($decimal))
new DecimalFormat($read).parse($text)
DecimalFormat f = (DecimalFormat) NumberFormat.getInstance(Locale.GERMANY); f.setParseBigDecimal(true); => f.parse($text)
NumberFormat.getInstance($locale).format($real) + NumberFormat.getCurrencyInstance($locale).format($real) + NumberFormat.getPercentInstance($locale).format($real)
NumberFormat f = NumberFormat.getInstance(); f.setMaximumFractionDigits(1); f.setMinimumIntegerDigits(3); f.setGroupingUsed(false); => f.format($real)
DecimalFormatSymbols s = new DecimalFormatSymbols(); s.setDecimalSeparator(','); s.setGroupingSeparator(' '); => new DecimalFormat("#,##0.00", s).format($real)
String.format($locale, "%,.2f %,d %tB", $real, 1234567, new Date(0))
BigInteger a = new BigInteger($big), b = new BigInteger($big2); => a.add(b) + " " + a.multiply(b) + " " + a.gcd(b) + " " + a.xor(b) + " " + a.compareTo(b) + " " + a.max(b) + a.equals(b)
BigInteger a = new BigInteger($big), b = new BigInteger($big2); => a.divide(b) + " " + a.remainder(b) + " " + a.mod(b)
BigInteger a = new BigInteger($big); => a.pow(3) + " " + a.shiftRight(3) + " " + a.shiftLeft(70) + " " + a.bitLength() + " " + a.toString(36) + " " + a.longValue() + " " + a.hashCode()
BigInteger a = new BigInteger($big); => show(a.toByteArray()) + new BigInteger(a.toByteArray()) + " " + new BigInteger(1, a.toByteArray()) + String.format(" %040x %,d", a, a)
new BigInteger($text, 16).toString()
BigDecimal d = new BigDecimal($decimal); => d.toBigInteger() + " " + new BigDecimal(d.unscaledValue(), 1)
Integer.decode($text)
Byte.parseByte($text, 16)
Integer.parseInt($digits)
Double.valueOf($digits)
try { Long.parseLong($text); } catch (NumberFormatException e) { throw e.getMessage().equals("For input string: \\"" + $text + "\\"") ? e : new Exception(); } => 0
BigDecimal.ONE.divide(new BigDecimal($decimal))
Long.max($whole, 3) + Long.sum($whole, 3) + Long.bitCount($whole)
Random r = new Random($whole); => r.nextInt() + " " + r.nextInt(10) + " " + r.nextInt(64) + " " + r.nextInt(2000000000) + " " + r.nextLong() + r.nextBoolean() + r.nextDouble() + r.nextFloat() + (float) r.nextGaussian()
TimeUnit.MILLISECONDS.toMinutes($whole) + " " + TimeUnit.DAYS.toMillis($whole) + " " + TimeUnit.SECONDS.convert($whole, TimeUnit.HOURS)
"""
NUMBER_DOMAINS = {
    "locale": LOCALES,
    "pattern": strings(
        "0", "#", "0.00", "#.##", "#.00", ".##", "00000", "#,##0.00", "#,####", "0.", "0.0%", "$#,##0.00;($#,##0.00)", "'#'0' o''clock'", "¤0.0",
        "0.###E0", "00.00E00", "##0.##E0", "", "0.0.0", "0#", "#,",
    ),
    "read": strings("#,##0.00", "0.00", "0%", "#;(#)"),
    "real": values("double", "0 -0.0 0.5 1.5 2.5 -0.004 0.125 0.135 1.005 2.675 99.995 1234567.891 -1234.5 1e15 1.5e-7 Double.NaN -1/0.0"),
    "whole": values("long", "0 7 -1234567 Long.MAX_VALUE"),
    "decimal": strings("0.00", "0.125", "-2.675", "1E+3", "3", "12345678901234567890.5"),
    "big": strings("0", "-1", "128", "-128", "+255", "123456789012345678901234567890123456789012", "-18446744073709551616"),
    "text": strings("12", "-12", "1,234.50", "1.234,50", "12abc", "12%", "(7)", "1E3", ".5", "010", "0x1F", "-#7f", "ff", " 1", "", "-"),
    "digits": strings(None, "12", "+1", "1.0", " 1", "99999999999"),
}  # fmt: skip

TEXT_CASES = """
Matcher m = Pattern.compile($regex, $flags).matcher($text); String all = ""; while (m.find()) all += m.start() + ":" + m.end() + ":" + m.group() + ":" + m.group(m.groupCount()) + " "; => all
Matcher m = Pattern.compile($regex).matcher($text); => m.matches() + " " + m.lookingAt() + " " + m.replaceAll("<$0>") + m.reset("a1").find()
Pattern.compile($regex).split($text, 2)
Pattern.compile("a").matcher("b").group()
Matcher m = Pattern.compile("(?<word>[a-z]+)(x)?").matcher("1ab"); m.find(); => m.group("word") + m.group(2) + m.start(2)
Matcher m = Pattern.compile("a").matcher("a"); m.find(); => m.group(1)
Pattern.matches(Pattern.quote($text), $text) + "x".replaceAll("x", Matcher.quoteReplacement($text))
StringTokenizer t = new StringTokenizer($text, " ,é", $flag); String all = "" + t.countTokens(); while (t.hasMoreTokens()) all += "|" + t.nextToken(); => all
new StringTokenizer($text).nextToken()
$text.getBytes($charset)
new String($text.getBytes($charset), $charset2)
new String(new byte[] { 65, -23, -61, -87, -128 }, $charset)
URLEncoder.encode($text, "UTF-8") + URLEncoder.encode($text, StandardCharsets.ISO_8859_1)
URLDecoder.decode($coded, "UTF-8")
byte[] b = $text.repeat(9).getBytes(); => Base64.getEncoder().encodeToString(b) + Base64.getUrlEncoder().withoutPadding().encodeToString(b) + Base64.getMimeEncoder().encodeToString(b)
Base64.getDecoder().decode($coded)
Base64.getUrlDecoder().decode($coded)
MessageDigest d = MessageDigest.getInstance($digest); d.update($text.getBytes()); d.update((byte) 1); => new BigInteger(1, d.digest()).toString(16) + d.digest().length
UUID u = UUID.nameUUIDFromBytes($text.getBytes()); => u + " " + u.hashCode() + UUID.fromString(u.toString().toUpperCase()).equals(u) + u.getMostSignificantBits()
UUID.randomUUID().toString().matches("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
String d = Normalizer.normalize($text, Normalizer.Form.NFD); => d + Normalizer.normalize(d, Normalizer.Form.NFKC)
char[] c = $text.toCharArray(); => c.length + new String(c) + String.valueOf(c, 1, 2)
$text.codePointAt($n)
$text.regionMatches($flag, $n, "xAB", 1, 2)
$text.substring($n, 3)
Character.digit($char, 16) + " " + Character.isAlphabetic($char) + Character.isSpaceChar($char) + Character.isISOControl($char) + Character.isDigit((int) $char)
Character.forDigit($n * 4, 16)
System.getProperty("file.separator") + System.getProperty("none") + System.getProperty("none", "x") + System.setProperty("a", "b") + System.getProperty("a")
"""
TEXT_DOMAINS = {
    "text": strings("", "ab", "Ab12, cd é3", "a\nB\n", "x😀y€ ﬁ?>>", "$1\\E.*"),
    "regex": strings("[a-z]+", "(\\d)(\\d)?", "^b$", "a.b", "\\b", "\\s+", "("),
    "flags": values("int", "0 Pattern.CASE_INSENSITIVE|Pattern.MULTILINE|Pattern.DOTALL Pattern.LITERAL"),
    "flag": values("boolean", "true false"),
    "n": values("int", "-1 0 1 2 4"),
    "char": values("char", "'a' 'G' '7' '\\t' '\\u00a0' '\\u00e9' '\\u0085'"),
    "charset": strings(
        "UTF-8", "ISO-8859-1", "ISO8859_15", "US-ASCII", "Cp1252", "UTF-16", "UTF-16LE", "none"
    ),
    "coded": strings("", "YQ", "YQ==", "YQ=", "YWI=", "Y", "-_+/", "Pz8-", "a+b%20c%C3%A9", "%4", "YQ==YQ"),
    "digest": strings("MD5", "SHA-1", "sha-256", "SHA-512", "none"),
}

# Longer than the chunks that text is worked on in, with characters of each size across their edges.
LONG_CASES = """
$text.length() + " " + $text.hashCode() + " " + $text.substring($n, $text.length() - $n2)
$text.toUpperCase() + $text.toLowerCase()
String kinds = ""; for (char c : $text.toCharArray()) kinds += Character.isUpperCase(c) ? "U" : Character.isLowerCase(c) ? "l" : "-"; => kinds + $text.toUpperCase().equalsIgnoreCase($text)
new String($text.getBytes($charset), $charset) + $text.getBytes($charset).length
Base64.getEncoder().encodeToString(MessageDigest.getInstance($digest).digest($text.repeat(9).getBytes("UTF-8")))
"""
LONG_DOMAINS = {
    "text": strings(
        "Plain ASCII text that is longer than two chunks of it",
        "xПричал и λιμάνι, 港口 und Fähre: ıſ Œuvre señal ไทย 한국어 x",
        "a😀😀😀😀😀😀😀😀😀😀😀😀😀😀b€€€€€€€€€€€€€€€€€€",
        "Straße İstanbul ΟΔΟΣ ΟΔΟΣ. ǆ Ⱥ ⱥ ẞ and some more to fill it",
        "Ⅰ Ⅻ Ⅿ ⅰ ⅻ ⅿ ↀ Ⓐ Ⓩ ⓐ ⓩ ⓪ 1ª 2º kʰ xⁿ α\u0345",
    ),
    "n": values("int", "0 1 16 17 18 20"),
    "charset": strings("UTF-8", "ISO-8859-1", "windows-1251"),
    "digest": strings("MD5", "SHA-1", "SHA-256", "SHA-384", "SHA-512"),
}

# They run in this order, and each finds what those before it left.
FILE_CASES = """
File f = new File($path); => f + " " + f.getName() + " " + f.getParent() + " " + f.isAbsolute() + " " + new File(f, "z")
Path p = Paths.get("top", $path); => p.getFileName() + " " + p.getParent() + " " + p.normalize() + " " + p.resolve($path) + " " + p.resolveSibling("z")
File d = new File("d/e"); => d.mkdir() + " " + d.mkdirs() + " " + d.mkdirs() + " " + d.isDirectory() + " " + d.isFile()
File f = new File("d/f"); => f.exists() + " " + f.createNewFile() + " " + f.createNewFile() + " " + f.length() + " " + (f.lastModified() > 0)
File f = new File("d/f"); => f.renameTo(new File("d/g")) + " " + f.delete() + " " + new File("d").delete() + " " + new File("d").listFiles().length + f.list()
PrintWriter w = new PrintWriter(new BufferedWriter(new FileWriter("t"))); w.println("é"); w.printf("%03d", 7); w.flush(); long size = new File("t").length(); w.print("\\r\\nx\\ry"); w.close(); => size + Files.readString(Paths.get("t"))
try (Writer w = new OutputStreamWriter(new FileOutputStream("t", true), "ISO-8859-1")) { w.write("\\n\\né€"); w.append('!'); } => Files.readAllBytes(Paths.get("t"))
String all = ""; try (BufferedReader r = new BufferedReader(new InputStreamReader(new FileInputStream("t"), $charset))) { for (String line; (line = r.readLine()) != null;) all += "[" + line + "]"; } => all
Files.readAllLines(Paths.get("t"), StandardCharsets.ISO_8859_1)
Files.writeString(Paths.get("big"), "0123456\\r\\n".repeat(30000)); BufferedReader r = Files.newBufferedReader(Paths.get("big")); int n = 0; while (r.ready()) n += r.readLine().length(); => n
Writer w = new FileWriter("closed"); w.close(); w.close(); w.write("x"); => 0
new FileReader("none")
Files.readAllBytes(Paths.get("none"))
Path p = Files.write(Paths.get("lines"), Arrays.asList("a", "b")); Files.write(p, "c".getBytes(), StandardOpenOption.APPEND); => Files.readString(p) + Files.size(p)
Files.copy(Paths.get("t"), Paths.get("lines"))
Files.copy(Paths.get("lines"), Paths.get("t"), StandardCopyOption.REPLACE_EXISTING); Files.move(Paths.get("t"), Paths.get("d/t")); => Files.exists(Paths.get("t")) + Files.readString(Paths.get("d", "t"))
Files.deleteIfExists(Paths.get("d/t")) + " " + Files.deleteIfExists(Paths.get("d/t"))
Files.delete(Paths.get("d/t")); => 0
Files.createFile(Paths.get("lines"))
Files.writeString(Paths.get("p"), "a = 1\\n#c\\nb:é"); Properties p = new Properties(); p.load(new FileInputStream("p")); p.setProperty("c", "3"); => p.getProperty("b") + p.getProperty("d", "4") + new TreeSet<>(p.stringPropertyNames()) + p.size()
System.getenv().get("PATH").equals(System.getenv("PATH"))
"""
FILE_DOMAINS = {
    "path": strings("a", "a/b.c", "/a//b/", "/a", "a/./b/../c", "../../a"),
    "charset": strings("UTF-8", "ISO-8859-1"),
}

run_tests(
    {
        "dates and calendars": lambda: compare(DATE_CASES, DATE_DOMAINS, "Europe/Paris"),
        "java.time": lambda: compare(TIME_CASES, TIME_DOMAINS, "Europe/Paris"),
        "numbers": lambda: compare(NUMBER_CASES, NUMBER_DOMAINS),
        "text": lambda: compare(TEXT_CASES, TEXT_DOMAINS),
        "long text": lambda: compare(LONG_CASES, LONG_DOMAINS),
        "files": lambda: compare(FILE_CASES, FILE_DOMAINS),
    }
)
