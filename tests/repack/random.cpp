// Random kernels whose results do not depend on the order in which threads run.
//
// All arithmetic is unsigned, so nothing is undefined and nothing rounds. A value is *uniform* if a
// block's threads agree on it, though blocks need not; barriers stand only under uniform
// conditions. A thread writes only its own slot of a shared array, and between two barriers an
// array is either written or read at other slots, never both. Each seed uses some of the rarer
// features, so that a refusal of one does not hide the rest.
#include "judge.h"

#include "base/scramble.h"

#include <utility>

namespace {

using Text = std::string;

// Replaces each @ with the next part. A braced list is evaluated in order, unlike `a + b`, so a
// seed gives the same kernel under every compiler.
Text fill(const Text &pattern, std::initializer_list<Text> parts) {
    Text text;
    const Text *part = parts.begin();
    for (const char c : pattern)
        if (c == '@')
            text += *part++;
        else
            text += c;
    return text;
}

enum Feature {
    macros,
    helpers,
    barrier_helpers,
    dynamic_shared,
    aliases,
    shadows,
    switches,
    votes,
    block_returns,
    thread_returns,
    thread_continues,
    features
};

// Two bits for each shared array: what may have happened to it since the last barrier.
using Touched = unsigned;
constexpr int arrays = 2;
constexpr Touched written(unsigned array) {
    return 1U << 2 * array;
}
constexpr Touched peeked(unsigned array) {
    return 2U << 2 * array;
}
constexpr Touched anything = (1U << 2 * arrays) - 1;

struct Variable {
    Text name;
    Text pattern; // how to use it; an @ takes an index
    bool uniform, constant;
};

struct Loop {
    bool together;
    Touched at_head, at_breaks;
};

// Where a statement stands. It is passed by value, so declarations end with their block.
struct Place {
    std::vector<Variable> variables;
    int depth = 0;
    bool together = true; // all of a block's threads come here, or none
    Loop *loop = nullptr; // the innermost
    Touched allowed = anything;
    Text leave = "return;";
    bool may_leave_alone = false; // no barrier follows in this function
};

class Generator {
  public:
    explicit Generator(uint64_t seed) : state(ctas_hash(seed)) {
        const unsigned percent[features] = {60, 60, 30, 40, 35, 40, 25, 20, 50, 15, 25};
        for (int i = 0; i < features; i++) uses[i] = chance(percent[i]);
    }

    Text file(const Text &name) {
        const unsigned shapes[][3] = {{16, 1, 1}, {32, 1, 1}, {64, 1, 1}, {24, 1, 1},
                                      {8, 4, 1},  {16, 3, 1}, {8, 2, 2}};
        const unsigned *block = shapes[below(7)], rows = 1 + chance(25),
                       cols = rows > 1 || chance(70) ? 8 : 16;
        const unsigned threads = block[0] * block[1] * block[2];
        const Text all = number(threads * rows * cols);
        Text text =
            fill("// check: --grid @,@ --block @,@,@ --shared @ u32:@=random u32:256=random\n"
                 "// check: u32:8=0 u32=@ u32=@\n#define N @\n",
                 {number(cols), number(rows), number(block[0]), number(block[1]), number(block[2]),
                  number(uses[dynamic_shared] ? 4 * threads : 0), all, number(below(1000)),
                  number(below(1000)), number(threads)});
        text +=
            "#define TID (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))\n"
            "#define MIX(a, b) ((a) * 31u + ((b) ^ ((b) >> 7)))\n"
            "#define SYNC() __syncthreads()\n"
            "#define REPEAT(i, n) for (unsigned i = 0; i < (n); i++)\n"
            "#define BUMP(v, by) do { if ((v) & 1u) (v) += (by); else (v) ^= 5u; } while (0)\n"
            "struct Pair { unsigned first, second; };\n";
        for (int i = 0; uses[helpers] && i < 2; i++) text += helper(false);
        for (int i = 0; uses[barrier_helpers] && i < 2; i++) text += helper(true);
        return text + kernel(name);
    }

  private:
    unsigned below(size_t limit) {
        return ctas_hash(state++) % limit;
    }
    bool chance(unsigned percent) {
        return below(100) < percent;
    }
    Text one_of(std::initializer_list<const char *> options) {
        return options.begin()[below(options.size())];
    }
    static Text number(unsigned value) {
        return std::to_string(value);
    }
    Text fresh(const char *prefix) {
        return prefix + number(names++);
    }

    // Expressions. None has an effect, so the order of operands does not matter.

    bool may(const Place &place, Touched deed, Touched conflict) {
        if ((place.allowed & deed) == 0 || (touched & conflict) != 0) return false;
        touched |= deed;
        return true;
    }

    static Text own_slot(unsigned array) {
        return array == 0 ? "s0[tid]" : "s1[N - 1 - TID]";
    }

    Text use(const Place &place, const Variable &variable, int depth) {
        if (variable.pattern.find('@') == Text::npos) return variable.pattern;
        return fill(variable.pattern,
                    {depth > 0 && chance(50) ? value(place, false, depth - 1) + " % 3u"
                                             : number(below(3))});
    }

    const Variable *pick(const Place &place, bool uniform, bool to_change) {
        for (int tries = 0; tries < 20; tries++) {
            const Variable &variable = place.variables[below(place.variables.size())];
            if (to_change ? !variable.constant && variable.uniform == uniform
                          : variable.uniform || !uniform)
                return &variable;
        }
        return nullptr;
    }

    Text leaf(const Place &place, bool uniform, int depth) {
        const unsigned kind = below(20), array = below(arrays);
        if (kind < 4 && has_shared && depth >= 0 && may(place, peeked(array), written(array)))
            return fill("s@[@ % N]", {number(array), value(place, uniform, depth - 1)});
        if (kind < 5 && has_shared && !uniform) return own_slot(array);
        if (kind < 7)
            return one_of({"blockIdx.x", "blockIdx.x", "blockIdx.y", "gridDim.x", "blockDim.x"});
        if (kind < 9 && !uniform) return one_of({"threadIdx.x", "threadIdx.y", "TID"});
        if (kind < 11 && depth >= 0)
            return fill("in[@ & 255u]", {value(place, uniform, depth - 1)});
        const Variable *variable = kind < 19 ? pick(place, uniform, false) : nullptr;
        if (variable == nullptr) return number(below(100)) + "u";
        const bool narrow = variable->name[0] == 'c';
        return fill(narrow ? "unsigned(@)" : "@", {use(place, *variable, depth)});
    }

    Text value(const Place &place, bool uniform, int depth = 2) {
        if (depth <= 0 || chance(25)) return leaf(place, uniform, depth);
        const auto operand = [&] { return value(place, uniform, depth - 1); };
        const unsigned kind = below(10);
        if (kind == 0)
            return fill("(@ ? @ : @)", {condition(place, uniform), operand(), operand()});
        if (kind == 1 && uses[macros]) return fill("MIX(@, @)", {operand(), operand()});
        if (kind < 4 && !uniform && !pure.empty())
            return fill("@(in, @, @)",
                        {pure[below(pure.size())], value(place, true, 0), operand()});
        return fill("(@ @ @)",
                    {operand(), one_of({"+", "-", "^", "+ 3u *", "^ 77u *"}), operand()});
    }

    // Stirred, so that it holds for some and not for others.
    Text stirred(const Place &place, bool uniform) {
        return fill("((@ + @) * 2654435761u >> 20)",
                    {value(place, uniform, below(3) == 0),
                     uniform ? one_of({"blockIdx.x", "u", "0u"}) : one_of({"threadIdx.x", "h"})});
    }

    Text condition(const Place &place, bool uniform, unsigned in_eight = 4) {
        return fill("@ % 8u < @u", {stirred(place, uniform), number(in_eight)});
    }

    // Statements

    Text barrier() {
        touched = 0;
        return uses[macros] && chance(30) ? "SYNC();\n" : "__syncthreads();\n";
    }

    Text declaration(Place &place, size_t first_here) {
        const bool uniform = place.together && chance(35);
        const unsigned kind = below(12);
        const Variable *other = pick(place, false, true);
        if (kind < 2 && uses[shadows] && other != nullptr && other->name[0] == 'v' &&
            !uses[aliases] && other < &place.variables[0] + first_here) {
            const Text name = other->name;
            for (size_t i = first_here; i < place.variables.size(); i++)
                if (place.variables[i].name == name) return "";
            place.variables.push_back(Variable(*other));
            return fill("unsigned @ = h + threadIdx.x;\n", {name});
        }
        const Text a = value(place, uniform), name = fresh(kind == 2 ? "c" : "v");
        const auto declare = [&](const Text &pattern, bool constant = false) {
            place.variables.push_back({pattern == name ? name : "_", pattern, uniform, constant});
        };
        if (kind == 3 && !uniform) {
            Text text = fill("unsigned @[3] = {@, @};\n", {name, a, value(place, false, 1)});
            declare(name + "[@]");
            return text;
        }
        if (kind == 4) {
            declare(name + ".first");
            declare(name + ".second");
            return fill("Pair @ = {@, 7u};\n", {name, a});
        }
        if (kind < 8 && kind > 4 && uses[aliases] && !uniform && other != nullptr &&
            other->name[0] != 'c') {
            const Text target = use(place, *other, 1);
            declare(kind == 5 ? "(*" + name + ")" : name);
            return fill(kind == 5 ? "unsigned *@ = &@;\n" : "unsigned &@ = @;\n", {name, target});
        }
        declare(name, kind == 8);
        if (kind == 2)
            return fill("@ @ = @;\n", {one_of({"unsigned char", "unsigned long long"}), name, a});
        if (kind == 8) return fill("const @ @ = @;\n", {one_of({"unsigned", "auto"}), name, a});
        if (kind == 9) return fill("unsigned @; // set below\n@ = @;\n", {name, name, a});
        if (kind != 10) return fill("unsigned @ = @;\n", {name, a});
        const Text second = fresh("v");
        place.variables.push_back({second, second, false, false});
        return fill("unsigned @ = @, @ = @ ^ threadIdx.x;\n", {name, a, second, name});
    }

    Text assignment(const Place &place) {
        const unsigned kind = below(12), array = below(arrays);
        if (kind < 4 && has_shared) {
            const Text stored = value(place, false);
            if (may(place, written(array), peeked(array)))
                return fill("@ += @;\n", {own_slot(array), stored});
        }
        if (kind == 4 && in_kernel) return fill("*out = *out * 31u + @;\n", {value(place, false)});
        if (kind == 5 && in_kernel)
            return fill("atomicAdd(&totals[@], @);\n", {number(below(8)), value(place, false)});
        const bool uniform = place.together && chance(30);
        const Variable *variable = pick(place, uniform, true);
        if (variable == nullptr) return "h++;\n";
        const Text target = use(place, *variable, 1);
        if (kind == 6) return target + "++;\n";
        if (kind == 7 && uses[macros])
            return fill("BUMP(@, @);\n", {target, value(place, uniform, 1)});
        return fill("@ @ @;\n", {target, one_of({"=", "+=", "+=", "^="}), value(place, uniform)});
    }

    Text branch(Place place) {
        place.together &= chance(65);
        Text text = fill("if (@) ", {condition(place, place.together)});
        const Touched before = touched;
        text += block(place);
        if (chance(40)) {
            // Other threads may be in the first arm meanwhile, unless the condition is uniform.
            const Touched first = std::exchange(touched, place.together ? before : touched);
            text += fill("else @", {chance(25) ? branch(deeper(place)) : block(place)});
            touched |= first;
        }
        touched |= before;
        return text;
    }

    Text selection(Place place) {
        place.together &= chance(50);
        place.loop = nullptr; // `break` now means the switch
        Text text = fill("switch (@ % 4u) {\n", {stirred(place, place.together)});
        for (const char *label : {"case 0: ", "case 2: ", "default: "}) {
            const Touched before = touched;
            text += fill("@@@", {label, block(place), chance(70) ? "break;\n" : ""});
            touched |= before;
        }
        return text + "}\n";
    }

    Text loop(Place place) {
        place.together &= chance(70);
        const Text i = fresh("i"), limit = fresh("n");
        const Text before =
            fill("const unsigned @ = @ % 4u;\n", {limit, stirred(place, place.together)});
        const Text bound = chance(30) ? "2u" : limit;
        if (place.together && chance(50)) touched |= 1U << below(size_t{2} * arrays);
        Loop inside{place.together, touched, 0};
        place.loop = &inside;
        place.variables.push_back({i, i, place.together, true});
        Text body = statements(deeper(place), 1 + below(5));
        if (place.together && (touched & ~inside.at_head) != 0) body += barrier();
        if (place.together && uses[thread_continues]) body += tail(place);
        touched |= inside.at_head | inside.at_breaks;
        switch (below(7)) {
        case 0:
            return fill("@unsigned @ = 0;\nwhile (@++ < @) {\n@}\n", {before, i, i, bound, body});
        case 1:
            return fill("@unsigned @ = 0;\ndo {\n@} while (++@ < @);\n",
                        {before, i, body, i, bound});
        case 2:
            return fill("@unsigned @ = 0;\nfor (;;) {\nif (++@ > @) break;\n@}\n",
                        {before, i, i, bound, body});
        case 3:
            if (uses[macros]) return fill("@REPEAT(@, @) {\n@}\n", {before, i, bound, body});
            [[fallthrough]];
        default:
            return fill("@for (unsigned @ = 0; @ < @; @++) {\n@}\n",
                        {before, i, i, bound, i, body});
        }
    }

    // After a loop's last barrier, each thread may go on to the next turn by itself.
    Text tail(Place place) {
        place.together = false;
        place.allowed &= place.loop->at_head;
        place.loop = nullptr;
        return fill("if (@) continue;\n@", {condition(place, false), statements(deeper(place), 2)});
    }

    Text jump(const Place &place) {
        Loop *const inside = place.loop;
        if (inside != nullptr && inside->together == place.together && chance(75)) {
            const Text test = condition(place, place.together, 3);
            if (chance(50)) {
                inside->at_breaks |= touched;
                return fill("if (@) break;\n", {test});
            }
            const bool clean = !place.together || (touched & ~inside->at_head) == 0;
            return fill(clean ? "if (@) continue;\n" : "if (@) {\n__syncthreads();\ncontinue;\n}\n",
                        {test});
        }
        const bool alone = place.may_leave_alone || (in_kernel && uses[thread_returns]);
        if (!alone && !(place.together && uses[block_returns])) return "";
        return fill("if (@) @\n", {condition(place, !alone || chance(30), 1), place.leave});
    }

    Text collective(const Place &place) {
        const Variable *uniform = pick(place, true, true);
        Text text;
        if (uses[votes] && uniform != nullptr && chance(30))
            text =
                fill("@ += __syncthreads_@(@);\n",
                     {uniform->pattern, one_of({"count", "and", "or"}), condition(place, false)});
        else if (!collectives.empty() && chance(35))
            text = fill(one_of({"@(in, @, @, s0, s1);\n", "h += 3u * @(in, @, @, s0, s1);\n"}),
                        {collectives[below(collectives.size())], value(place, true, 1),
                         value(place, false, 1)});
        else
            return barrier();
        touched = text.find("s0, s1") != Text::npos ? anything : 0;
        return text;
    }

    static Place deeper(Place place) {
        place.depth++;
        return place;
    }

    Text block(const Place &place) {
        if (chance(10)) return place.together && chance(50) ? barrier() : assignment(place);
        return fill("{\n@}\n", {statements(deeper(place), 1 + below(4))});
    }

    // Ends by folding what it declared into the thread's hash, so that every value counts.
    Text statements(Place place, unsigned count) {
        const size_t first_here = place.variables.size();
        Text text;
        while (count-- > 0) {
            const bool favour_barrier = place.together && place.depth > 0 && chance(20);
            const unsigned kind = favour_barrier ? 20 : below(100);
            const bool nests = place.depth < 4 && budget > 0;
            budget--;
            if (kind < 17)
                text += declaration(place, first_here);
            else if (kind < 35 && place.together)
                text += collective(place);
            else if (kind < 35 || kind >= 78 || (kind >= 48 && !nests))
                text += assignment(place);
            else if (kind < 48)
                text += jump(place);
            else if (kind < 51 && uses[switches])
                text += selection(place);
            else if (kind < 53)
                text += block(place);
            else
                text += kind < 65 ? branch(place) : loop(place);
        }
        for (size_t i = first_here; i < place.variables.size(); i++)
            text += fill("h = h * 33u + @;\n", {use(place, place.variables[i], 0)});
        return text;
    }

    // Functions

    static Place entrance() {
        return {{{"u", "u", true, false}, {"w", "w", false, false}, {"h", "h", false, false}}};
    }

    Text helper(bool with_barriers) {
        Place place = entrance();
        place.depth = 2;
        place.together = has_shared = with_barriers;
        place.may_leave_alone = !with_barriers;
        place.leave = "return h ^ w;";
        touched = anything;
        budget = 8;
        const Text name = fresh("helper");
        Text text = fill("\n__device__ @unsigned @(const unsigned *in, unsigned u, unsigned w@) {\n"
                         "unsigned h = w;\n@@return h + u + w;\n}\n",
                         {one_of({"", "inline ", "__forceinline__ "}), name,
                          with_barriers ? ", unsigned *s0, unsigned *s1" : "",
                          with_barriers ? "const unsigned tid = TID;\n" + barrier() : "",
                          statements(place, 2 + below(4))});
        (with_barriers ? collectives : pure).push_back(name);
        return text;
    }

    Text kernel(const Text &name) {
        Place place = entrance();
        place.leave = "{ *out ^= h; return; }";
        has_shared = in_kernel = true;
        touched = written(0) | written(1);
        budget = 40;
        const Text body = statements(place, 6 + below(8));
        place.together = false;
        place.may_leave_alone = true;
        return fill(
            "\n__global__ void @(unsigned *out, const unsigned *in, unsigned *totals, unsigned u, "
            "unsigned w) {\n__shared__ unsigned s0[N];\n@;\nconst unsigned tid = TID;\n"
            "out += (blockIdx.y * gridDim.x + blockIdx.x) * N + tid;\nunsigned h = *out;\n"
            "s0[tid] = h >> 3;\ns1[N - 1 - tid] = h * 5u;\n@@"
            "*out += h + u + w + s0[tid] + s1[N - 1 - tid];\n}\n",
            {name,
             uses[dynamic_shared] ? "extern __shared__ unsigned s1[]" : "__shared__ unsigned s1[N]",
             body, statements(place, 2)});
    }

    uint64_t state;
    bool uses[features] = {};
    bool has_shared = false, in_kernel = false;
    Touched touched = 0;
    int budget = 0; // of statements, after which nothing more nests
    unsigned names = 0;
    std::vector<Text> pure, collectives; // the helpers without barriers, and with
};

Text indented(const Text &text) {
    Text result;
    size_t depth = 0;
    for (size_t i = 0; i < text.size(); i++) {
        depth -= text[i] == '}';
        if (i > 0 && text[i - 1] == '\n') result.append(4 * depth, ' ');
        depth += text[i] == '{';
        result += text[i];
    }
    return result;
}

} // namespace

std::string random_kernel(const std::string &name, uint64_t seed) {
    return indented(Generator(seed).file(name));
}
