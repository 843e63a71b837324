#include "other_layouts.h"

#include "column_titles.h"
#include "vertex_names.h"

#include <gpulab/scalar.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace outlinks {

namespace {

using gpulab::DataFile;
using gpulab::in_quotes;
using gpulab::text;
using Fields = std::vector<std::string>;

bool is_word(const std::string& field) {
    return !matrix_cell(field);
}

// Moves past lines that hold one word, and returns the two rows that follow.
std::pair<Fields, Fields> first_rows(DataFile& file) {
    for (auto rows = file.peek(2); !rows.empty(); rows = file.peek(2)) {
        if (rows[0].fields.size() > 1 || !is_word(rows[0].fields[0])) {
            return {rows.front().fields, rows.back().fields};
        }
        file.next_row();
    }
    file.fail("the file has no edges");
}

bool decide(Presence presence, bool detected) {
    return presence == Presence::detect ? detected : presence == Presence::yes;
}

// The row that each column of a matrix stands for. pandas and R may number the rows and name the
// columns, so two sets of names that have nothing in common go by position.
std::vector<Vertex> match_columns(const DataFile& file, const Fields& titles, const Fields& labels,
                                  std::size_t n) {
    std::unordered_map<std::string_view, Vertex> row_named;
    for (const std::string& label : labels) {
        if (!row_named.emplace(label, row_named.size()).second) {
            file.fail("two rows of the matrix have the label " + in_quotes(label));
        }
    }
    std::vector<Vertex> rows;
    for (const std::string& title : titles) {
        if (const auto row = row_named.extract(title)) {
            rows.push_back(row.mapped());
        }
    }
    if (!rows.empty() && rows.size() < n) {
        file.fail("the header and the row labels must name the same vertices, and differ in " +
                  in_quotes(row_named.begin()->first));
    }
    if (rows.empty()) {
        rows.resize(n);
        std::iota(rows.begin(), rows.end(), 0);
    }
    return rows;
}

} // namespace

std::optional<double> matrix_cell(const std::string& field) {
    if (const std::optional<double> number = gpulab::to_real(field)) {
        return number;
    }
    const std::string word = gpulab::lower_case(field);
    if (word.empty() || word == "false" || word == "true") {
        return word == "true" ? 1 : 0;
    }
    return std::nullopt;
}

Graph read_adjacency_matrix(DataFile& file, const Format& format) {
    const auto [first, second] = first_rows(file);
    const bool is_numbered =
        first.size() > 2 && (gpulab::counts_up(first) || gpulab::counts_up(first, 1));
    const bool has_corner = first[0].empty() || (is_word(first[0]) && !is_word(second[0]));
    const bool has_header =
        decide(format.header, is_word(first.back()) || is_numbered || has_corner ||
                                  second.size() == first.size() + 1);
    const bool lacks_corner = has_header && second.size() == first.size() + 1;
    const bool has_labels =
        decide(format.row_labels,
               is_word(second[0]) || (has_header && (first[0].empty() || lacks_corner)));
    const std::size_t skipped = has_labels ? 1 : 0;
    const Fields titles(has_header ? first.begin() + (has_labels && !lacks_corner ? 1 : 0)
                                   : first.end(),
                        first.end());
    if (has_header) {
        file.next_row();
    }

    Graph graph;
    Fields labels;
    std::size_t columns = titles.size();
    for (; file.next_row(); ++graph.vertices) {
        const Fields& fields = file.fields();
        // Only a header shows that a short row ends in empty cells, and was not cut.
        if (!has_header && graph.vertices > 0 && fields.size() != columns + skipped) {
            file.fail(text("this row has ", fields.size(), " fields, and the first has ",
                           columns + skipped));
        }
        columns = std::max(columns, fields.size() - skipped);
        labels.insert(labels.end(), skipped, fields[0]);
        for (std::size_t i = skipped; i < fields.size(); ++i) {
            const std::optional<double> cell = matrix_cell(fields[i]);
            if ((cell ? *cell : file.real(i)) != 0) {
                graph.edges.push_back(
                    {static_cast<Vertex>(graph.vertices), static_cast<Vertex>(i - skipped)});
            }
        }
    }
    if (graph.vertices != columns || columns == 0) {
        file.fail(text("a graph's matrix is square, and this one is ", graph.vertices, " x ",
                       columns, ", read with header: ", has_header ? "yes" : "no",
                       " and row_labels: ", has_labels ? "yes" : "no"));
    }
    const std::vector<Vertex> row_of = match_columns(file, titles, labels, columns);
    for (Edge& edge : graph.edges) {
        edge.target = row_of[edge.target];
    }
    return graph;
}

Graph read_adjacency_list(DataFile& file, const Format& format) {
    const std::span<const gpulab::DataFile::Row> top = file.peek(2);
    const auto has_number = [](const gpulab::DataFile::Row& row) {
        return !std::ranges::all_of(row.fields, is_word);
    };
    std::string note;
    if (top.size() == 2 && decide(format.header, titled_columns(top[0].fields) ||
                                                     (!has_number(top[0]) && has_number(top[1])))) {
        note = text("line ", top[0].line, " was taken as a header or a title");
        file.next_row();
    }
    VertexNames names;
    std::vector<Edge> edges;
    while (file.next_row()) {
        std::string head = file.fields()[0];
        if (head.ends_with(':')) {
            head.pop_back();
        }
        const Vertex source = names.add(head, file.path(), file.line());
        for (const std::string& target : std::span(file.fields()).subspan(1)) {
            edges.push_back({source, names.add(target, file.path(), file.line())});
        }
    }
    if (edges.empty()) {
        file.fail("the file has no edges");
    }
    Graph graph = names.finish(std::move(edges));
    graph.notes.insert(graph.notes.end(), note.empty() ? 0 : 1, note);
    return graph;
}

Graph read_two_rows(DataFile& file, const Format& format) {
    const Fields first = first_rows(file).first;
    const bool is_numbered = gpulab::counts_up(first) && file.peek(3).size() == 3;
    const bool has_header = decide(format.header, first[0].empty() || is_numbered);
    if (has_header) {
        file.next_row();
    }
    const std::span<const gpulab::DataFile::Row> rows = file.peek(3);
    if (rows.size() != 2 || rows[0].fields.size() != rows[1].fields.size()) {
        throw gpulab::FileError(file.path(), rows.empty() ? file.line() : rows.back().line,
                                "expected just two rows, of one length: the sources and the "
                                "targets; if a row of titles comes first, set header: yes");
    }
    const std::optional<Columns> titled = titled_columns({rows[0].fields[0], rows[1].fields[0]});
    const bool has_labels = decide(
        format.row_labels,
        titled || (has_header && (first[0].empty() || first.size() < rows[0].fields.size())));
    const Columns order = has_labels ? titled.value_or(Columns{}) : Columns{};
    VertexNames names;
    std::vector<Edge> edges;
    for (std::size_t i = has_labels ? 1 : 0; i < rows[0].fields.size(); ++i) {
        const auto vertex = [&](std::size_t row) {
            return names.add(rows[row].fields[i], file.path(), rows[row].line);
        };
        edges.push_back({vertex(order.source), vertex(order.target)});
    }
    if (edges.empty()) {
        file.fail("the file has no edges");
    }
    return names.finish(std::move(edges));
}

} // namespace outlinks
