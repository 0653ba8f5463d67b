// LLVM's AMDGPU assembler, disassembler and instruction descriptions behind a few C functions, for llvm.rs.
// Answers are tab-separated text that stays valid until the next call.

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace {

struct LastInstruction : MCStreamer {
  explicit LastInstruction(MCContext &context) : MCStreamer(context) {}
  MCInst last;
  void emitInstruction(const MCInst &inst, const MCSubtargetInfo &) override { last = inst; }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
};

// A probe lives until the generator exits, so nothing here is freed.
struct Probe {
  Triple triple{"amdgcn-amd-amdhsa"};
  MCTargetOptions options;
  SourceMgr sources;
  const MCInstrInfo *instructions;
  const MCRegisterInfo *registers;
  const MCSubtargetInfo *subtarget, *wave32, *wave64;
  MCInstPrinter *printer;
  MCCodeEmitter *emitter;
  MCDisassembler *disassembler = nullptr;
  LastInstruction *streamer;
  MCAsmParser *parser;
  MCTargetAsmParser *targetParser;
  char line[1024] = {};
  std::string answer, error;

  Probe(StringRef processor, StringRef features) {
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    instructions = target->createMCInstrInfo();
    registers = target->createMCRegInfo(triple);
    subtarget = target->createMCSubtargetInfo(triple, processor, features);
    wave32 = target->createMCSubtargetInfo(triple, "gfx1030", "+wavefrontsize32");
    wave64 = target->createMCSubtargetInfo(triple, "gfx1030", "+wavefrontsize64");
    const MCAsmInfo *syntax = target->createMCAsmInfo(*registers, triple, options);
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(StringRef(line, sizeof line - 1)), SMLoc());
    auto *context = new MCContext(triple, syntax, registers, subtarget, &sources, &options);
    context->setObjectFileInfo(target->createMCObjectFileInfo(*context, false));
    sources.setDiagHandler([](const SMDiagnostic &problem, void *probe) {
      if (problem.getKind() == SourceMgr::DK_Error) static_cast<Probe *>(probe)->error = problem.getMessage();
    }, this);
    printer = target->createMCInstPrinter(triple, 0, *syntax, *instructions, *registers);
    emitter = target->createMCCodeEmitter(*instructions, *context);
    if (!processor.starts_with("gfx7")) disassembler = target->createMCDisassembler(*subtarget, *context);
    streamer = new LastInstruction(*context);
    target->createNullTargetStreamer(*streamer);
    parser = createMCAsmParser(sources, *context, *streamer, *syntax);
    targetParser = target->createMCAsmParser(*subtarget, *parser, *instructions, options);
    parser->setTargetParser(*targetParser);
  }

  void startLine(int length) {
    parser->getLexer().setBuffer(StringRef(line, length));
    do parser->getLexer().Lex(); while (parser->getTok().getLoc().getPointer() != line);
  }

  // The parser's first operand is the mnemonic, after aliases have been applied. It prints in quotes.
  std::string rename(StringRef mnemonic) {
    line[0] = '\n';
    startLine(1);
    SmallVector<std::unique_ptr<MCParsedAsmOperand>, 1> operands;
    ParseInstructionInfo info;
    targetParser->parseInstruction(info, mnemonic, SMLoc::getFromPointer(line), operands);
    SmallString<64> text;
    raw_svector_ostream out(text);
    operands[0]->print(out, *parser->getContext().getAsmInfo());
    return text.str().trim('\'').str();
  }

  std::string print(const MCInst &inst) {
    std::string text;
    raw_string_ostream out(text);
    printer->printInst(&inst, 0, "", *subtarget, out);
    return StringRef(text).trim().str();
  }

  const MCRegisterClass *registerClass(const MCOperandInfo &operand, const MCSubtargetInfo *on) {
    int id = instructions->getOpRegClassID(operand, on->getHwMode(MCSubtargetInfo::HwMode_RegInfo));
    return id < 0 ? nullptr : &registers->getRegClass(id);
  }

  // The register of a class that starts at this number, a VGPR if possible.
  MCRegister pick(const MCRegisterClass &from, unsigned number) {
    auto [entry, isNew] = picked.try_emplace({from.getID(), number});
    MCRegister &known = entry->second;
    if (!isNew) return known;
    for (const char *file : {"VGPR", "AGPR", "SGPR"}) {
      std::string first = file + std::to_string(number);
      for (MCPhysReg reg : from)
        if (StringRef name = registers->getName(reg); !known && name.split('_').first == first && !name.ends_with("HI16"))
          known = reg;
    }
    return known;
  }
  DenseMap<std::pair<unsigned, unsigned>, MCRegister> picked;

  // LLVM crashes on some instructions; the answer is then empty.
  template <typename Work> const char *guarded(Work work) {
    answer.clear();
    CrashRecoveryContext().RunSafely([&] { answer = work(); });
    return answer.c_str();
  }
};

} // namespace

extern "C" {

Probe *probe_open(const char *processor, const char *features) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUDisassembler();
  CrashRecoveryContext::Enable();
  return new Probe(processor, features);
}

// The name of each instruction, by opcode. It is in lower case if the instruction has no encoding on any target.
const char *probe_names(Probe *p, const char *) {
  return p->guarded([&] {
    std::string names;
    for (unsigned opcode = 0; opcode < p->instructions->getNumOpcodes(); opcode++) {
      StringRef name = p->instructions->getName(opcode);
      names += (p->instructions->get(opcode).isPseudo() ? name.lower() : name.str()) + "\n";
    }
    return names;
  });
}

// An opcode's text, with registers of different numbers and all else 0. It need not be valid.
const char *probe_sample(Probe *p, const char *opcode) {
  return p->guarded([&]() -> std::string {
    const MCInstrDesc &description = p->instructions->get(std::stoi(opcode));
    MCInst inst;
    inst.setOpcode(description.getOpcode());
    unsigned number = 8;
    for (const MCOperandInfo &operand : description.operands()) {
      const MCRegisterClass *from = p->registerClass(operand, p->subtarget);
      int tied = description.getOperandConstraint(inst.size(), MCOI::TIED_TO);
      if (tied >= 0) inst.addOperand(inst.getOperand(tied));
      else if (!from) inst.addOperand(MCOperand::createImm(0));
      else if (MCRegister reg = p->pick(*from, number)) inst.addOperand(MCOperand::createReg(reg));
      else return "";
      if (from && tied < 0) number += from->getSizeInBits() > 512 ? 32 : from->getSizeInBits() > 256 ? 16 : 8;
    }
    return p->print(inst);
  });
}

// Opcode, bytes and text, or just the error.
const char *probe_assemble(Probe *p, const char *text) {
  return p->guarded([&]() -> std::string {
    p->error.clear();
    p->startLine(snprintf(p->line, sizeof p->line, "%s\n", text));
    AsmToken name = p->parser->getTok();
    p->parser->Lex();
    SmallVector<std::unique_ptr<MCParsedAsmOperand>, 16> operands;
    ParseInstructionInfo info;
    unsigned opcode;
    uint64_t detail;
    bool failed = p->targetParser->parseInstruction(info, name.getString(), name, operands) ||
                  p->parser->hasPendingError() ||
                  p->targetParser->matchAndEmitInstruction(name.getLoc(), opcode, operands, *p->streamer, detail, false);
    if (p->parser->printPendingErrors() || failed) return p->error;
    SmallString<32> bytes;
    SmallVector<MCFixup> fixups;
    const MCInst &inst = p->streamer->last;
    p->emitter->encodeInstruction(inst, bytes, fixups, *p->subtarget);
    return std::to_string(inst.getOpcode()) + "\t" + toHex(bytes) + "\t" + p->print(inst);
  });
}

// Of the instruction last assembled, each operand and implicit register as "def|use type register is-a-lane-mask".
const char *probe_describe(Probe *p, const char *) {
  return p->guarded([&] {
    const MCInst &inst = p->streamer->last;
    const MCInstrDesc &description = p->instructions->get(inst.getOpcode());
    std::string text;
    for (unsigned index = 0; index < description.getNumOperands(); index++) {
      const MCOperandInfo &operand = description.operands()[index];
      bool isRegister = index < inst.size() && inst.getOperand(index).isReg() && inst.getOperand(index).getReg();
      bool isMask = p->registerClass(operand, p->wave32) != p->registerClass(operand, p->wave64);
      text += (index < description.getNumDefs() ? "def " : "use ") + std::to_string(operand.OperandType) + " " +
              (isRegister ? p->registers->getName(inst.getOperand(index).getReg()) : "-") + (isMask ? " 1\t" : " 0\t");
    }
    for (MCPhysReg reg : description.implicit_uses()) text += "use implicit " + std::string(p->registers->getName(reg)) + " 0\t";
    for (MCPhysReg reg : description.implicit_defs()) text += "def implicit " + std::string(p->registers->getName(reg)) + " 0\t";
    return text;
  });
}

// Takes three lines of pieces. Tries each mnemonic made of one piece from each, and gives a line for those renamed.
const char *probe_renamed(Probe *p, const char *lists) {
  return p->guarded([&] {
    SmallVector<StringRef> lines, pieces[3];
    StringRef(lists).split(lines, '\n');
    for (int index = 0; index < 3; index++) lines[index].split(pieces[index], ' ');
    std::string found;
    for (StringRef head : pieces[0])
      for (StringRef middle : pieces[1])
        for (StringRef tail : pieces[2])
          if (std::string name = (head + middle + tail).str(), meant = p->rename(name); meant != name)
            found += name + "\t" + meant + "\n";
    return found;
  });
}

const char *probe_disassemble(Probe *p, const char *hex) {
  return p->guarded([&]() -> std::string {
    std::string bytes = fromHex(hex);
    MCInst inst;
    uint64_t size;
    bool decoded = p->disassembler && p->disassembler->getInstruction(inst, size, arrayRefFromStringRef(bytes), 0, nulls());
    return decoded && size == bytes.size() ? p->print(inst) : "";
  });
}
}
