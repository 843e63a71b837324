// Reads forms.txt, and makes a kernel of each form.
#pragma once

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

struct Form {
    std::string kind;
    std::string text;
    // Only for an approximate instruction:
    std::string function;
    double last_places = 0;
    double absolute = 0;
};

inline void add_each_choice(const Form& form, std::vector<Form>& forms) {
    const std::size_t open = form.text.find('{');
    if (open == std::string::npos) {
        return forms.push_back(form);
    }
    const std::size_t close = form.text.find('}');
    std::istringstream choices(form.text.substr(open + 1, close - open - 1) + '|');
    for (std::string choice; std::getline(choices, choice, '|');) {
        Form chosen = form;
        chosen.text.replace(open, close + 1 - open, choice);
        add_each_choice(chosen, forms);
    }
}

inline std::vector<Form> read_forms(const std::string& path) {
    std::vector<Form> forms;
    std::ifstream file(path);
    for (std::string line, kind; std::getline(file, line);) {
        if (line.starts_with('[')) {
            kind = line.substr(1, line.size() - 2);
        } else if (!line.empty() && !line.starts_with('#')) {
            const std::size_t tilde = line.find(" ~ ");
            Form form{kind, line.substr(0, tilde)};
            if (tilde != std::string::npos) {
                std::istringstream(line.substr(tilde + 3)) >> form.function >> form.last_places >>
                    form.absolute;
            }
            add_each_choice(form, forms);
        }
    }
    return forms;
}

constexpr unsigned block_threads = 64;

inline std::string ptx_of(const std::vector<Form>& forms) {
    std::string ptx = ".version 8.3\n.target sm_90\n.address_size 64\n";
    for (std::size_t i = 0; i < forms.size(); ++i) {
        std::string form = forms[i].text;
        std::ranges::replace(form, '<', '{');
        std::ranges::replace(form, '>', '}');
        ptx += ".visible .entry form" + std::to_string(i) + R"((.param .u64 in, .param .u64 out) {
    .reg .b16 a16, b16, c16, d16;
    .reg .b32 a32, b32, c32, d32, e32, i32, j32;
    .reg .b64 a64, b64, c64, d64, i64, at, sh;
    .reg .pred p, q;
    .shared .align 16 .b8 slots[1024];
    .local .align 16 .b8 own[16];
    mov.u32 j32, %tid.x; mov.u64 sh, slots; mad.wide.u32 sh, j32, 16, sh;
    mov.u32 i32, %ctaid.x; mad.lo.u32 i32, i32, 64, j32;
    ld.param.u64 at, [in]; mad.wide.u32 at, i32, 32, at;
    ld.global.v2.b64 {a64, b64}, [at]; ld.global.v2.b64 {c64, i64}, [at+16];
    ld.param.u64 at, [out]; mad.wide.u32 at, i32, 16, at;
    st.global.v2.b64 [at], {a64, b64}; st.shared.v2.b64 [sh], {a64, b64};
    cvt.u32.u64 a32, a64; cvt.u32.u64 b32, b64; cvt.u32.u64 c32, c64;
    cvt.u16.u64 a16, a64; cvt.u16.u64 b16, b64; cvt.u16.u64 c16, c64;
    setp.ne.b64 q, i64, 0; setp.ne.b32 p, 0, 0;
    mov.b16 d16, 0; mov.b32 d32, 0; mov.b32 e32, 0; mov.b64 d64, 0;
    )" + form + R"(;
    cvt.u32.u16 j32, d16; xor.b32 d32, d32, j32; mov.b64 i64, {d32, e32}; xor.b64 d64, d64, i64;
    selp.b64 i64, 0x4000000000000000, 0, p; xor.b64 d64, d64, i64;
    st.global.b64 [at], d64;
    ret;
}
)";
    }
    return ptx;
}
