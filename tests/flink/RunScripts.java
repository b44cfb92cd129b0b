// Runs SQL scripts on an embedded Flink, all in one JVM, as Flink's SQL client would.
// For each path on standard input it prints a line of JSON: the last query's changes, or an error.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

public class RunScripts {
  static final Pattern TOKEN = Pattern.compile("--[^\\r\\n]*+|'[^']*+'|`[^`]*+`|.", Pattern.DOTALL);
  static final Pattern SETTING = Pattern.compile("SET '(.*)' = '(.*)'");

  static final Map<String, String> DEFAULTS = Map.of(
      "rest.bind-address", "127.0.0.1",
      "jobmanager.bind-host", "127.0.0.1",
      "taskmanager.bind-host", "127.0.0.1",
      "taskmanager.host", "127.0.0.1",
      "restart-strategy.type", "none");

  public static void main(String[] arguments) throws Exception {
    // Flink logs its errors to standard output.
    var answers = System.out;
    System.setOut(System.err);
    var paths = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String path; (path = paths.readLine()) != null; ) {
      Map<String, Object> answer;
      try {
        answer = run(Files.readString(Path.of(path)));
      } catch (Exception | AssertionError failure) {
        answer = Map.of("error", describe(failure));
      }
      answers.write(new ObjectMapper().writeValueAsBytes(answer));
      answers.println();
    }
    System.exit(0);
  }

  static List<String> statements(String script) {
    var statements = new ArrayList<String>();
    var statement = new StringBuilder();
    for (Matcher token = TOKEN.matcher(script); token.find(); ) {
      if (token.group().equals(";")) {
        statements.add(statement.toString().strip());
        statement.setLength(0);
      } else if (!token.group().startsWith("--")) {
        statement.append(token.group());
      }
    }
    return statements;
  }

  static Map<String, Object> run(String script) throws Exception {
    var settings = new HashMap<>(DEFAULTS);
    var definitions = new ArrayList<String>();
    Map<String, Object> answer = Map.of();
    for (String statement : statements(script)) {
      Matcher setting = SETTING.matcher(statement);
      if (setting.matches()) {
        settings.put(setting.group(1), setting.group(2));
      } else if (statement.startsWith("CREATE")) {
        definitions.add(statement);
      } else {
        // An environment keeps the runtime mode that it was made with.
        var environment = TableEnvironment.create(Configuration.fromMap(settings));
        definitions.forEach(environment::executeSql);
        TableResult result = environment.executeSql(statement);
        if (statement.startsWith("INSERT")) {
          result.await();
        } else {
          answer = read(result);
        }
      }
    }
    return answer;
  }

  static Map<String, Object> read(TableResult result) throws Exception {
    var changes = new ArrayList<List<String>>();
    try (CloseableIterator<Row> rows = result.collect()) {
      while (rows.hasNext()) {
        Row row = rows.next();
        var change = new ArrayList<>(List.of(row.getKind().shortString()));
        for (int at = 0; at < row.getArity(); at++) {
          change.add(row.getField(at) == null ? null : row.getField(at).toString());
        }
        changes.add(change);
      }
    }
    return Map.of("columns", result.getResolvedSchema().getColumnNames(), "changes", changes);
  }

  static String describe(Throwable failure) {
    while (failure.getCause() != null) {
      failure = failure.getCause();
    }
    return failure.toString();
  }
}
