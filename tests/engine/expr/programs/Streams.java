import java.math.BigDecimal;
import java.util.*;
import java.util.function.Function;
import java.util.stream.*;

/** Lambdas, method references, comparators and streams. */
public class Streams {
  static List<String> words() {
    return new ArrayList<>(Arrays.asList("pear", "fig", "", "apple", "kiwi", "fig", "plum", "date", "banana"));
  }

  static String loud(String word) {
    System.out.println("at " + word);
    return word.toUpperCase();
  }

  static void stages() {
    System.out.println(words().stream().filter(w -> !w.isEmpty()).map(String::toUpperCase).collect(Collectors.toList()));
    System.out.println(words().stream().distinct().skip(1).limit(3).collect(Collectors.joining(",", "<", ">")));
    System.out.println(Stream.of("a", null, "b").filter(Objects::nonNull).collect(Collectors.joining()));
    System.out.println(Arrays.stream("1, 2,3".split(",")).map(String::trim).mapToInt(Integer::parseInt).sum());
    System.out.println(Stream.of("a b", "c").flatMap(s -> Arrays.stream(s.split(" "))).limit(2).toList());
    System.out.println(Arrays.toString(words().stream().sorted().toArray()));
    System.out.println(Stream.of(words(), words()).flatMap(List::stream).count());
    System.out.println(IntStream.rangeClosed(1, 4).mapToObj(i -> "n" + i).sorted(Comparator.reverseOrder()).toList());
    System.out.println(IntStream.range(0, 3).boxed().map(BigDecimal::new).reduce(BigDecimal.TEN, BigDecimal::add));
    System.out.println(words().stream().sorted().map(w -> {
      if (w.isEmpty()) return null;
      for (char c : w.toCharArray()) if (c == 'i') return "i";
      return w.substring(1);
    }).collect(Collectors.toList()));
  }

  static void laziness() {
    System.out.println(words().stream().map(Streams::loud).filter(w -> w.startsWith("F")).findFirst().get().length());
    words().stream().map(Streams::loud).limit(2).forEach(System.out::println);
    words().stream().map(Streams::loud).limit(0).forEach(System.out::println);
    System.out.println(words().stream().peek(w -> loud(w)).anyMatch(String::isEmpty));
    System.out.println(words().stream().allMatch(w -> w.charAt(0) == 'p') + " " + words().stream().noneMatch(w -> w == null));
    try {
      words().stream().forEach(w -> System.out.println(w.charAt(0)));
    } catch (StringIndexOutOfBoundsException e) {
      System.out.println("empty");
    }
  }

  static void ends() {
    System.out.println(words().stream().collect(Collectors.toSet()));
    System.out.println(words().stream().collect(Collectors.groupingBy(String::length)).get(4).get(1).length());
    System.out.println(words().stream().collect(Collectors.groupingBy(String::length)));
    System.out.println(words().stream().collect(Collectors.groupingBy(w -> w, Collectors.counting())).get("fig") + 1);
    System.out.println(words().stream().collect(Collectors.groupingBy(String::isEmpty, Collectors.summingInt(String::length))));
    System.out.println(words().stream().collect(Collectors.toMap(Function.identity(), w -> 1, Integer::sum)).get("fig") + 1);
    try {
      words().stream().collect(Collectors.toMap(w -> w, String::length));
    } catch (IllegalStateException e) {
      System.out.println("twice");
    }
    System.out.println(words().stream().max(Comparator.comparingInt(String::length)).orElse("none"));
    System.out.println(words().stream().skip(3).min((a, b) -> a.length() - b.length()));
    System.out.println(words().stream().mapToInt(String::length).max().getAsInt() + words().stream().mapToLong(String::length).sum());
    System.out.println(words().stream().mapToInt(String::length).average().orElse(0));
    System.out.println(words().stream().filter(w -> false).reduce((a, b) -> a + b).isPresent());
    System.out.println(words().stream().toArray(String[]::new)[3]);
  }

  static void collections() {
    List<String> all = words();
    all.sort(Comparator.comparing(String::length));
    System.out.println(all);
    all.sort(Comparator.comparing(String::length).reversed().thenComparing(w -> w));
    System.out.println(all);
    Collections.sort(all, new Comparator<String>() {
      @Override
      public int compare(String a, String b) {
        return a.indexOf('a') - b.indexOf('a');
      }
    });
    System.out.println(all.removeIf(w -> w.length() < 4) + " " + all);
    all.replaceAll(w -> w + "!");
    String[] array = all.toArray(new String[0]);
    Arrays.sort(array, (String a, String b) -> b.compareTo(a));
    System.out.println(Arrays.toString(array));

    Map<Integer, List<String>> groups = new TreeMap<>();
    Map<String, Integer> counts = new TreeMap<>();
    words().forEach(w -> {
      if (w.isEmpty()) return;
      groups.computeIfAbsent(w.length(), n -> new ArrayList<>()).add(w);
      counts.merge(w, 1, Integer::sum);
    });
    groups.forEach((n, group) -> System.out.println(n + " " + group));
    counts.entrySet().stream().sorted(Map.Entry.<String, Integer>comparingByValue().reversed()).map(Map.Entry::getKey)
        .limit(2).forEach(System.out::println);
  }

  static void optionals() {
    for (String text : new String[] {null, " a ", " "}) {
      System.out.println(Optional.ofNullable(text).map(String::trim).filter(t -> !t.isEmpty()).orElseGet(() -> "-").length());
      System.out.println(Optional.ofNullable(text).map(String::trim).filter(t -> !t.isEmpty()).map(t -> t.length()).orElse(-1));
      System.out.println(Optional.ofNullable(text).map(t -> t.length() > 2 ? null : t).orElse(null));
      System.out.println(Optional.ofNullable(text).map(t -> Stream.of(t).collect(Collectors.toList())).orElse(Collections.emptyList()));
      System.out.println(Optional.ofNullable(text).map(t -> t.split("a")).orElse(new String[3]).length);
      System.out.println(Optional.ofNullable((Object) text).orElse(1.5) + " " + Optional.ofNullable(null).orElse("none"));
      Optional.ofNullable(text).ifPresent(t -> System.out.println(t.length()));
      try {
        System.out.println(Optional.ofNullable(text).orElseThrow(() -> new Exception("none")));
      } catch (Exception e) {
        System.out.println(e.getMessage());
      }
    }
  }

  public static void main(String[] arguments) {
    stages();
    laziness();
    ends();
    collections();
    optionals();
  }
}
