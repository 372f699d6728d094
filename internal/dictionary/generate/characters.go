package main

import (
	"compress/bzip2"
	"compress/gzip"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding/japanese"
)

// kanji is an entry of KANJIDIC2.
type kanji struct {
	Literal string `xml:"literal"`
	Codes   []struct {
		Type  string `xml:"cp_type,attr"`
		Value string `xml:",chardata"`
	} `xml:"codepoint>cp_value"`
	Grade    int `xml:"misc>grade"`
	Variants []struct {
		Type  string `xml:"var_type,attr"`
		Value string `xml:",chardata"`
	} `xml:"misc>variant"`
}

// isEveryday reports whether the kanji is on the jōyō list, whose grades are 1 to 8.
func (k *kanji) isEveryday() bool { return 1 <= k.Grade && k.Grade <= 8 }

// characterRows maps radicals to their kanji, and variants to the one everyday kanji that they stand for.
func characterRows(source string) ([]string, error) {
	all, err := readKanji(filepath.Join(source, "edict", "kanjidic2.xml.gz"))
	if err != nil {
		return nil, err
	}
	everyday, byCode := map[string]bool{}, map[string]string{}
	for _, k := range all {
		everyday[k.Literal] = k.isEveryday()
		for _, code := range k.Codes {
			byCode[code.Type+code.Value] = k.Literal
		}
	}
	standard := map[string]string{}
	link := func(variant, kanji string) {
		if everyday[kanji] && !everyday[variant] && standard[variant] == "" {
			standard[variant] = kanji
		}
	}
	for _, k := range all {
		for _, variant := range k.Variants {
			link(k.Literal, byCode[variant.Type+variant.Value])
		}
	}
	if err := linkWindowsVariants(filepath.Join(source, "unicode", "Unihan_Variants.txt.bz2"), link); err != nil {
		return nil, err
	}
	radicals, err := os.ReadFile(filepath.Join(source, "unicode", "EquivalentUnifiedIdeograph.txt"))
	if err != nil {
		return nil, err
	}
	for _, line := range radicalLine.FindAllStringSubmatch(string(radicals), -1) {
		first, last := codePoint(line[1]), codePoint(line[2])
		for radical := first; radical <= max(first, last); radical++ {
			standard[string(radical)] = string(codePoint(line[3]))
		}
	}
	var rows []string
	for variant, kanji := range standard {
		if further := standard[kanji]; further != "" {
			kanji = further
		}
		rows = append(rows, variant+" "+kanji)
	}
	return rows, nil
}

var (
	radicalLine = regexp.MustCompile(`(?m)^(2[EF]\w\w)(?:\.\.(\w+))? *; (\w+)`)
	variantLine = regexp.MustCompile(`(?m)^U\+(\w+)\tk(?:Semantic|Z)Variant\t(.*)`)
	// A variant marked Z differs only in its shape. It is tried before the others.
	variantLists = []*regexp.Regexp{regexp.MustCompile(`U\+(\w+)<\S*:Z`), regexp.MustCompile(`U\+(\w+)`)}
)

// codePoint reads hexadecimal digits, and gives 0 for none.
func codePoint(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32)
	return rune(n)
}

func readKanji(path string) ([]kanji, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var document struct {
		Kanji []kanji `xml:"character"`
	}
	err = xml.NewDecoder(text).Decode(&document)
	return document.Kanji, err
}

// linkWindowsVariants covers the kanji that Windows adds to Shift JIS, such as 髙 and 﨑, of which KANJIDIC2 says little.
func linkWindowsVariants(path string, link func(variant, kanji string)) error {
	const firstAddedByte = 0xED
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(bzip2.NewReader(file))
	if err != nil {
		return err
	}
	for _, line := range variantLine.FindAllStringSubmatch(string(text), -1) {
		variant := string(codePoint(line[1]))
		if code, err := japanese.ShiftJIS.NewEncoder().String(variant); err != nil || code[0] < firstAddedByte {
			continue
		}
		for _, list := range variantLists {
			for _, kanji := range list.FindAllStringSubmatch(line[2], -1) {
				link(variant, string(codePoint(kanji[1])))
			}
		}
	}
	return nil
}
