
#include "base/python.hpp"
#include "grammar/io/rule_reader.hpp"
#include "grammar/io/rule_writer.hpp"
#include "grammar/plain_rule.hpp"
#include "grammar/rule_table.hpp"

namespace chiasm {
namespace {

// A grammar file being read into a table, block by block.
class GrammarFile {
 public:
  explicit GrammarFile(ReaderOptions options) : reader_(std::move(options), builder_.names) {}

  void add(std::string_view block) {
    for_each_line(block, [&](std::string_view line) {
      if (const auto rule = reader_.read(line)) builder_.add(*rule);
    });
  }

  // The table, and the place in it of each of the file's rules.
  auto finish() {
    std::vector<std::uint32_t> places;
    auto table = without_gil([&] { return builder_.finish(&places); });
    return std::tuple(std::move(table), to_numpy(std::move(places)));
  }

 private:
  TableBuilder builder_;
  RuleReader reader_;
};

template <class T, class Item>
nb::ndarray<nb::numpy, const T, nb::ndim<1>> borrow(std::span<const Item> items, nb::handle owner) {
  return {items.data(), {items.size_bytes() / sizeof(T)}, owner};
}

void bind_rule_table(nb::module_& module) {
  nb::class_<RuleTable, RuleSource>(module, "RuleTable")
      .def(
          "__init__",
          [](RuleTable* self, Names names, ArrayIn<std::int32_t> trie, ArrayIn<std::int32_t> heads,
             ArrayIn<Symbol> targets, ArrayIn<FeatureId> layouts, ArrayIn<float> values,
             ArrayIn<std::uint8_t> links) {
            const RuleArrays rules{view_as<RuleHead>(heads), view(targets), view(layouts),
                                   view(values), view_as<Link>(links)};
            new (self) RuleTable(std::move(names), view_as<TrieNode>(trie), rules,
                                 keep_alive(trie, heads, targets, layouts, values, links));
          },
          "names"_a, "trie"_a, "heads"_a, "targets"_a, "layouts"_a, "values"_a, "links"_a)
      .def("arrays",
           [](nb::pointer_and_handle<RuleTable> self) {
             const RuleArrays& rules = self.p->arrays();
             return std::tuple(
                 borrow<std::int32_t>(self.p->trie(), self.h),
                 borrow<std::int32_t>(rules.heads, self.h), borrow<Symbol>(rules.targets, self.h),
                 borrow<FeatureId>(rules.layouts, self.h), borrow<float>(rules.values, self.h),
                 borrow<std::uint8_t>(rules.links, self.h));
           })
      .def("starts_with", [](const RuleTable& self,
                             Symbol first) { return self.match(0, {&first, 1}).has_value(); })
      .def("__len__", [](const RuleTable& self) { return self.arrays().size(); })
      .def("__getitem__",
           [](const RuleTable& self, std::size_t index) {
             if (index >= self.arrays().size()) throw nb::index_error();
             std::vector<Symbol> source;
             return to_plain(self.rule(index, source), self.names());
           })
      .def(
          "ranks",
          [](const RuleTable& self) {
            std::vector<std::int32_t> ranks;
            std::vector<Symbol> source;
            while (ranks.size() < self.arrays().size()) {
              ranks.push_back(rank_of(self.rule(ranks.size(), source).source));
            }
            return to_numpy(std::move(ranks));
          },
          "Reads every rule, and so refuses a table with a damaged one.")
      .def(
          "write",
          [](const RuleTable& self, const RuleWriter& writer,
             const ArrayIn<std::uint32_t>& places) {
            std::string text;
            std::vector<Symbol> source;
            for (auto place : view(places)) writer.write(self.rule(place, source), text);
            return text;
          },
          "writer"_a, "places"_a, WithoutGil());
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::enum_<Syntax>(module, "Syntax")
      .value("cdec", Syntax::kCdec)
      .value("joshua", Syntax::kJoshua)
      .value("moses", Syntax::kMoses);

  nb::class_<Names>(module, "Names")
      .def(nb::init<Vocabulary, Vocabulary, Vocabulary, Vocabulary>(), "source_words"_a,
           "target_words"_a, "labels"_a, "features"_a)
      .def_ro("source_words", &Names::source_words)
      .def_ro("target_words", &Names::target_words)
      .def_ro("labels", &Names::labels)
      .def_ro("features", &Names::features);

  nb::class_<RuleSource>(module, "RuleSource")
      .def_prop_ro("names", &RuleSource::names)
      .def("covers", &RuleSource::covers, "words"_a);

  nb::class_<RuleWriter>(module, "RuleWriter")
      .def(nb::init<const Names&, Syntax, std::vector<FeatureId>, bool>(), "names"_a, "syntax"_a,
           "dense"_a, "links_nonterminals"_a, nb::keep_alive<1, 2>());

  bind_rule_table(module);

  nb::class_<GrammarFile>(module, "GrammarFile")
      .def(
          "__init__",
          [](GrammarFile* self, std::string file, Syntax syntax, std::string dense_prefix,
             std::string sparse_prefix, int dense_count) {
            new (self) GrammarFile({file, syntax, dense_prefix, sparse_prefix, dense_count});
          },
          "file"_a, "syntax"_a, "dense_prefix"_a, "sparse_prefix"_a, "dense_count"_a)
      .def("add", &GrammarFile::add, "block"_a, WithoutGil())
      .def("finish", &GrammarFile::finish);

  module.def(
      "rule_table",
      [](const std::vector<PlainRule>& rules) {
        TableBuilder builder;
        for (const PlainRule& rule : rules) add_plain(rule, builder);
        return builder.finish();
      },
      "rules"_a);
}

}  // namespace chiasm
