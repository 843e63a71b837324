// Follows bad values through a block's registers and stacks. Each carries a tag, which says where
// it came from.
//
// Where it cannot be told whether a result depends on a bad value, the result is taken to be good.
#pragma once

#include "../engine/events.h"

#include <limits>

namespace gpulab::emulator {

// 0 for a good value.
using Tag = std::uint16_t;

struct BadValue {
    enum class Cause : std::uint8_t {
        variable,     // it was never set
        other_thread, // only that gets the result
        unwritten,    // shared memory
        non_finite,
        overflow, // the same, of a sum or a product
        absorbed  // a finite number that was divided by such an overflow
    };

    Cause cause;
    std::string what{};
    Place made{};
    std::optional<Place> computed{}; // the first computation with it

    bool is_undefined() const { return cause <= Cause::unwritten; }
};

struct LaneTags {
    Lanes tagged = 0;
    std::array<Tag, hardware::warp_size> of{};

    void set(unsigned lane, Tag tag) {
        of[lane] = tag;
        tagged = (tagged & ~(1U << lane)) | Lanes{tag != 0} << lane;
    }
};

class ValueTags {
public:
    // The same for equal keys, for which `make` is called once.
    template <class Make>
    Tag tag_for(const void* where, Tag from, Make make) {
        const auto [entry, is_new] = known_.try_emplace({where, from});
        if (is_new && values_.size() <= std::numeric_limits<Tag>::max()) {
            entry->second = values_.size();
            values_.push_back(make());
        }
        return entry->second;
    }
    const BadValue& value(Tag tag) const { return values_[tag]; }
    // Of a value that has these parts: it is undefined if all are, and not finite if any is.
    Tag join(std::span<const Tag> parts) const;

    const LaneTags& of_register(const Warp& warp, Slot slot);
    void set_register(const Warp& warp, Slot slot, Lanes lanes, Tag tag);
    Tag of_stack(const Warp& warp, unsigned lane, std::uint64_t offset, unsigned bytes);

    // Gives the instruction's results their tags, but for those that come from shared memory.
    void follow(const Flow& flow, const Warp& warp);
    void shuffle(const Flow& flow, const LanesShuffle& event);
    void forget(const Block& block) {
        warps_.erase(warps_.lower_bound({&block, 0}), warps_.lower_bound({&block, ~0U}));
        last_ = {};
    }

private:
    struct WarpTags {
        std::vector<std::vector<LaneTags>> registers; // by the depth of the call, and by slot
        std::vector<Tag> stack;                       // by byte, with the lanes side by side
    };

    WarpTags& of_warp(const Warp& warp);
    void set_register(const Warp& warp, Slot slot, Lanes lanes, const LaneTags& tags);
    void set_stack(const Warp& warp, unsigned lane, std::uint64_t offset, unsigned bytes, Tag tag);
    void copy_stack(const Warp& warp, unsigned lane, std::uint32_t to, std::uint32_t from,
                    unsigned bytes);
    Tag computed(Tag tag, const Op& op);
    Tag result_of(const Flow& flow, const Warp& warp, unsigned lane);
    void follow_on_stack(const Flow& flow, const Warp& warp);
    void follow_product(const Flow& flow, const Warp& warp);
    void follow_rounding(const Flow& flow, const Warp& warp);
    void follow_call(const Op& op, const Warp& warp);

    std::deque<BadValue> values_{1};
    std::map<std::pair<const void*, Tag>, Tag> known_;
    std::map<std::pair<const Block*, unsigned>, WarpTags> warps_;
    std::pair<const Warp*, WarpTags*> last_;
};

} // namespace gpulab::emulator
