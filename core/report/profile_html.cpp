// The page in profile_page/, with a profile and its source as JSON for its scripts to draw.
#include "report/reports.h"

#include "common/files.h"
#include "common/text.h"
#include "model/json.h"
#include "report/counts_view.h"
#include "report/estimates_view.h"
#include "report/page.h"
#include "report/waste.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// With more, the list to choose from would be of no use.
constexpr std::size_t most_launches = 200;

Json view_json(const std::string& title, const Profile& part) {
    Json wastes = Json::array();
    for (const Waste& waste : wastes_of(part.lines)) {
        wastes.push_back({{"index", waste.line - part.lines.data()}, {"words", waste.words}});
    }
    const Table table = lines_table(part.lines);
    Json json = part;
    json.update(Json{
        {"title", title}, {"wastes", wastes}, {"columns", table.columns}, {"cells", table.rows}});
    return json;
}

} // namespace

std::string profile_html(const std::string& title, const Profile& profile, const GpuFigures& gpu) {
    Json sources = Json::object();
    for (const CountedLine& line : profile.lines) {
        std::error_code absent;
        if (!sources.contains(line.path) && std::filesystem::is_regular_file(line.path, absent)) {
            sources[line.path] = clean_text(read_file(line.path));
        }
    }
    Json views = Json::array({view_json(
        "all launches", {profile.counts, profile.lines, {}, profile.overlaps, profile.timeline})});
    for (std::size_t i = 0; i < std::min(profile.launches.size(), most_launches); ++i) {
        CountedLaunch launch = profile.launches[i];
        views.push_back(view_json(fmt::format("{}: {}", i + 1, launch.kernel),
                                  {launch.counts, std::exchange(launch.lines, {}), {launch}}));
    }
    return with_data(profile_page,
                     to_line({{"title", title},
                              {"legend", std::string(counts_legend)},
                              {"caveat", estimates_caveat(gpu) + ' ' + std::string(counts_caveat)},
                              {"gpu", parse_json(gpu_json(gpu))},
                              {"sources", sources},
                              {"views", views}}));
}

} // namespace gpulab::host
